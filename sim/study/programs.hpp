// Reads the programs that an experiment names, and makes algorithms of them.
#pragma once

#include "sim/experiment/experiment.hpp"

namespace fabricheck {

// Reads and proves the algorithm's MSCCL file.
Algorithm load_algorithm_file(const OwnAlgorithm& own);

// Fills in each algorithm of the job and its neighbours that has a file, and the job of a workload.
void load_programs(Experiment& experiment, std::vector<std::string>& notes);

}  // namespace fabricheck
