// The keys that define users' own algorithms, and those that name an algorithm.
#pragma once

#include "collectives/algorithm.hpp"
#include "common/config/declaration.hpp"

namespace fabricheck {

// An algorithm as a key names it. One from an MSCCL file has only its name and its collective here.
struct NamedAlgorithm {
  Algorithm algorithm;
  std::string file{};
  bool names_collective = true;  // and otherwise its file does
  std::optional<Count> slices{};
};

using OwnAlgorithms = std::vector<NamedAlgorithm>;

std::vector<KeySection> own_algorithm_sections();
OwnAlgorithms read_own_algorithms(KeyReader& keys);

// Null if none has that name.
const NamedAlgorithm* find_own_algorithm(const OwnAlgorithms& all, std::string_view name);

// One of the user's, or else of the catalogue. It has no name if the key is bad.
NamedAlgorithm read_algorithm(KeyReader& keys, const std::string& path, Collective collective,
                              const OwnAlgorithms& own);

}  // namespace fabricheck
