// Fits to a log the algorithm that the options of `calibrate` name, on the hardware that they describe.
#pragma once

#include "sim/cli/commands.hpp"
#include "sim/cli/console.hpp"
#include "sim/measure/calibration.hpp"

namespace fabricheck {

struct Fitted {
  Algorithm algorithm;
  Calibration fit;
  Record fields;
  std::string block;  // the YAML that puts the fit into an experiment
};

Fitted fit_log(const Arguments& arguments, const BenchmarkRun& run, Console& console);

}  // namespace fabricheck
