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

// What `size`, `build` or `run` found. Each fills what it can.
struct StudyResult {
  Sizing sizing;
  CostModel model;
  std::optional<JobShape> shape;        // size, run
  std::vector<Prediction> predictions;  // size
  Ranking ranking;                      // size, run
  std::optional<Parts> graph;           // build, run
  std::optional<Verdict> counts_verdict;
  std::vector<std::string> findings;
  std::optional<GraphAudit> audit;  // build
  std::vector<ResultRow> rows;      // run
  std::vector<Fit> fits;            // run
  std::vector<ClaimCheck> claims;
  std::vector<std::string> claim_cautions;
  std::vector<std::string> model_cautions;     // size, run: where a formula is known to be far off
  std::shared_ptr<const StepPrediction> step;  // size, run: of a training step
  std::optional<LoadMap> load_map;             // run, if asked for

  [[nodiscard]] const Prediction& prediction(std::size_t row) const {
    return rows.empty() ? predictions[row] : rows[row].prediction;
  }
  [[nodiscard]] Status status() const;
};

}  // namespace fabricheck
