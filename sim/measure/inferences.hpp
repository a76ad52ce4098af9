// What was inferred about the chosen run of a log, for the user to check.
#pragma once

#include <string>
#include <vector>

#include "common/record.hpp"
#include "sim/measure/log.hpp"

namespace fabricheck {

struct Inferences {
  std::vector<std::string> phrases;  // for people, each as "ranks: 8, from the device list"
  Record fields;                     // for JSON and CSV, without the collective and the ranks themselves
};

Inferences inferences_of(const BenchmarkRun& run);

}  // namespace fabricheck
