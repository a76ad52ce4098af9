// Everything that a command found out about one experiment, before it is written in any format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "sim/analysis/claims.hpp"
#include "sim/analysis/columns.hpp"
#include "sim/analysis/fit.hpp"
#include "sim/analysis/load_map.hpp"
#include "sim/analysis/ranking.hpp"
#include "topology/audit/audit.hpp"
#include "topology/sizing.hpp"

namespace fabricheck {

// The topic of the remarks on claims.
inline constexpr const char* on_claims = "claims";

// What `size`, `build` or `run` found. Each fills what it can.
struct StudyResult {
  Sizing sizing;
  CostModel model;
  std::optional<JobShape> shape;        // size, run
  std::vector<Prediction> predictions;  // size
  Ranking ranking;                      // size, run
  std::optional<Parts> graph;           // build, run
  std::optional<Verdict> counts_verdict;
  Remarks remarks;                  // on the whole; each row has its own
  std::optional<GraphAudit> audit;  // build
  std::vector<ResultRow> rows;      // run
  std::vector<Fit> fits;            // run
  std::vector<ClaimCheck> claims;
  Record workload_variables;
  std::optional<LoadMap> load_map;  // run, if asked for

  void add_findings(const std::vector<std::string>& texts) { add_remarks(remarks, Remark::Kind::finding, texts); }
  [[nodiscard]] const Prediction& prediction(std::size_t row) const {
    return rows.empty() ? predictions[row] : rows[row].prediction;
  }
  [[nodiscard]] Status status() const;
};

}  // namespace fabricheck
