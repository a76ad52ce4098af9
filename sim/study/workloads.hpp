// Predicts a workload's time, which depends on where its groups are placed.
#pragma once

#include "sim/experiment/experiment.hpp"

namespace fabricheck {

struct PlacedWorkload {
  std::shared_ptr<const StepPrediction> step;  // of a training step
  std::vector<std::string> cautions;           // of its algorithms
  std::vector<std::string> findings;           // on which algorithms the groups run by default
};

// Completes the one algorithm of the workload's job. Throws if a collective's algorithm does not suit a group.
PlacedWorkload place_workload(Experiment& experiment, const Placement& placement, const Fabric& fabric,
                              const CostModel& model);

}  // namespace fabricheck
