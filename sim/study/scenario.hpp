// An experiment with its files parsed. What follows from it is worked out when first asked for, and then kept, so each
// command builds the graph once at most, and `size` only if the placement needs it.
#pragma once

#include "common/config/axes.hpp"
#include "sim/analysis/columns.hpp"
#include "sim/experiment/reader.hpp"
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
  JobContext context();  // it refers to this scenario

  // With its forwarding tables, and before any faults.
  Network network();

  // With its faults and its routes, and a sentence for each fault.
  struct InService {
    Network network;
    std::vector<std::string> faults;
  };
  const InService& in_service();

  // One for each of the job's workloads. Throws if one cannot run on the job.
  const std::vector<Prediction>& predictions();

  // What users' formulas may name of a workload that is a whole program.
  Record workload_variables();

  // A copy whose job has only that one of its workloads.
  [[nodiscard]] Scenario with_only_row(std::size_t row) const;

  // Throws if a schedule that the user wrote is wrong.
  void verify_schedules();

 private:
  void load_log();

  std::optional<Sizing> sizing_;
  std::optional<Fabric> fabric_;
  std::optional<Placement> placement_;
  std::shared_ptr<const InService> in_service_;
  std::optional<std::vector<Prediction>> predictions_;
};

// The experiment without its sweep, completed only if it cannot be loaded as it is.
Document base_point(const Points& points);

}  // namespace fabricheck
