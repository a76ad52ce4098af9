// The sections of an experiment. Each file here declares the keys of some, and reads them.
#pragma once

#include "common/config/declaration.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/experiment/figure_spec.hpp"

namespace fabricheck {

// Those of the top level, and with them all the others.
Experiment read_sections(KeyReader& keys);

Record read_constants(KeyReader& keys);
std::vector<OwnAlgorithm> read_own_algorithms(KeyReader& keys);
JobSpec read_job(KeyReader& keys, const std::vector<OwnAlgorithm>& own);
TrainingSpec read_training(KeyReader& keys);
void read_workload(KeyReader& keys, Experiment& experiment);
std::vector<NeighbourSpec> read_neighbours(KeyReader& keys, const std::vector<OwnAlgorithm>& own);
NcclSpec read_nccl(KeyReader& keys, const Experiment& experiment);
void read_faults(KeyReader& keys, Experiment& experiment);
std::vector<ClaimSpec> read_claims(KeyReader& keys, const Experiment& experiment);
std::optional<SearchSpec> read_search(KeyReader& keys);
std::vector<FigureSpec> read_figures(KeyReader& keys);

std::vector<KeySection> job_sections();
std::vector<KeySection> algorithm_sections();
std::vector<KeySection> workload_sections();
KeySection training_section();
KeySection nccl_section();
KeySection fault_section();
KeySection claim_section();
KeySection search_section();
KeySection figure_section();

// The parts that the job, a workload and the neighbours have in common. `owner` is such as "job" or "neighbours.0".
Algorithm read_algorithm(KeyReader& keys, const std::string& path, Collective collective,
                         const std::vector<OwnAlgorithm>& own);
PlacementSpec read_placement(KeyReader& keys, const std::string& owner);
KeySection placement_section(const std::string& owner);

}  // namespace fabricheck
