// The sections of an experiment. Each file here declares the keys of some, and reads them.
#pragma once

#include "collectives/workloads/catalogue.hpp"
#include "common/config/declaration.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/experiment/figure_spec.hpp"

namespace fabricheck {

// Reads the keys of the top level, and with them all the others.
Experiment read_sections(KeyReader& keys);

Record read_constants(KeyReader& keys);
JobSpec read_job(KeyReader& keys, const WorkloadEnvironment& environment);  // under `job` or `workload`
std::vector<NeighbourSpec> read_neighbours(KeyReader& keys, const WorkloadEnvironment& environment);
void read_faults(KeyReader& keys, Experiment& experiment);
std::vector<ClaimSpec> read_claims(KeyReader& keys, const Experiment& experiment);
std::optional<SearchSpec> read_search(KeyReader& keys);
std::vector<FigureSpec> read_figures(KeyReader& keys);

std::vector<KeySection> job_sections();
KeySection constant_section();
KeySection fault_section();
KeySection claim_section();
KeySection search_section();
KeySection figure_section();

// `owner` is "job", "workload", or a neighbour such as "neighbours.0".
PlacementSpec read_placement(KeyReader& keys, const std::string& owner);
KeySection placement_section(const std::string& owner);

}  // namespace fabricheck
