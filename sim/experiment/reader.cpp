#include "sim/experiment/reader.hpp"

#include <filesystem>

#include "sim/experiment/sections.hpp"

namespace fabricheck {

LoadedExperiment read_experiment(const Document& document) {
  KeyReader keys(document);
  keys.assume("name",
              {document.place.is_file ? std::filesystem::path(*document.place.source).stem().string() : "experiment"});
  Experiment experiment = read_sections(keys);
  keys.finish();
  return {std::move(experiment), keys.resolved(), keys.notes()};
}

Error located(const Error& error, const Document& document) {
  if (error.key().empty()) return error;
  return {error.status(), place_of(document, error.key()).text() + ": " + error.key() + ": " + error.what()};
}

}  // namespace fabricheck
