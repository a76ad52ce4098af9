// From a Document to an Experiment.
#pragma once

#include <string>
#include <vector>

#include "common/config/yaml.hpp"
#include "common/error.hpp"
#include "sim/experiment/experiment.hpp"

namespace fabricheck {

struct LoadedExperiment {
  Experiment experiment;
  NodePtr resolved;                // the input with its defaults filled in, itself a valid experiment
  std::vector<std::string> notes;  // on keys that do not apply
};

// It opens no file that the experiment names. Throws one Error that lists all the document's faults, a line each.
LoadedExperiment read_experiment(const Document& document);

// The same error, led by the place where its key was written.
Error located(const Error& error, const Document& document);

}  // namespace fabricheck
