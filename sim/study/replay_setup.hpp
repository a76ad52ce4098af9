// All that the replays of one experiment have in common: the network with its faults, the placement and the neighbours.
#pragma once

#include "sim/study/scenario.hpp"

namespace fabricheck {

// The scenario must outlive it.
struct ReplaySetup {
  explicit ReplaySetup(Scenario& scenario);

  // With its late ranks.
  [[nodiscard]] Job job(const Workload& workload) const;

  const Experiment& experiment;
  const Network& network;
  const Placement& placement;
  JobContext context;  // the job's
  std::vector<Job> neighbours;
  std::vector<double> neighbour_periods;  // how long each takes by its formula
  std::vector<std::string> findings;      // on faults and neighbours
  Remarks neighbour_remarks;              // from their predictions

 private:
  void add_neighbour(const NeighbourSpec& spec, Placement& taken);
};

}  // namespace fabricheck
