// An experiment with its files parsed. What follows from it is worked out when first asked for, and then kept, so each
// command builds the graph once at most, and `size` only if the placement needs it.
#pragma once

#include "common/config/axes.hpp"
#include "sim/analysis/columns.hpp"
#include "sim/experiment/reader.hpp"
#include "sim/study/workloads.hpp"
#include "topology/network.hpp"
#include "topology/sizing.hpp"

namespace fabricheck {

class Scenario : public LoadedExperiment {
 public:
  explicit Scenario(const Document& document);
  explicit Scenario(Experiment without_files) : LoadedExperiment{std::move(without_files)} {}

  const Sizing& sizing();
  const Fabric& fabric();
  [[nodiscard]] bool has_graph() const { return fabric_.has_value(); }
  Parts parts();  // those of the graph; a designed fabric has them by the rule of its wiring, and is not built for this
  const Placement& placement();
  JobShape shape();
  CostModel model();
  const PlacedWorkload& workload();  // empty for a job

  // With its forwarding tables, and before any faults.
  Network network();

  // Algorithm by algorithm, and size by size within each. Throws if one cannot run on the job.
  std::vector<Prediction> predictions();

  // Throws if a schedule that the user wrote is wrong.
  void verify_schedules();

 private:
  void load_log();

  std::optional<Sizing> sizing_;
  std::optional<Fabric> fabric_;
  std::optional<Placement> placement_;
  std::optional<PlacedWorkload> workload_;
};

// The experiment without its sweep, completed only if it cannot be loaded as it is.
Document base_point(const Points& points);

}  // namespace fabricheck
