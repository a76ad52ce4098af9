#include "sim/experiment/experiment.hpp"

#include <algorithm>

#include "sim/analysis/columns.hpp"
#include "sim/network/catalogue/engines.hpp"

namespace fabricheck {

std::vector<const Workload*> JobSpec::one_for_each_algorithm() const {
  std::vector<const Workload*> largest;
  for (const std::shared_ptr<Workload>& workload : workloads) {
    if (largest.empty() || largest.back()->name() != workload->name()) {
      largest.push_back(workload.get());
    } else if (workload->size() > largest.back()->size()) {
      largest.back() = workload.get();
    }
  }
  return largest;
}

bool Experiment::runs_any(const std::function<bool(const Algorithm&)>& test) const {
  const auto runs = [&test](const std::shared_ptr<Workload>& workload) {
    return workload && std::ranges::any_of(workload->algorithms(), test);
  };
  return std::ranges::any_of(job.workloads, runs) || std::ranges::any_of(neighbours, runs, &NeighbourSpec::workload);
}

Columns Experiment::columns() const {
  Columns all = common_columns(job.is_collective(), job.has_sizes());
  if (job.log_file) add_columns(all, log_columns());
  if (const EngineInfo& engine = find_engine(simulation.engine); engine.has_columns(simulation))
    add_columns(all, engine.columns);
  if (bound_gap) add_columns(all, bound_columns());
  if (job.placement.groups) add_columns(all, group_columns());
  for (const Workload* workload : job.one_for_each_algorithm()) {
    if (workload->basis() == Basis::longest_chain) add_columns(all, longest_chain_columns());
    add_columns(all, workload->columns());
  }
  return all;
}

}  // namespace fabricheck
