// The check of a fabric's counts: the graph's against the formula's.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/verdict.hpp"
#include "topology/audit/distances.hpp"
#include "topology/sizing.hpp"

namespace fabricheck {

struct CountsCheck {
  Verdict verdict;
  std::vector<std::string> findings;
};

// Compares what was counted on the graph with the formula, and failing that with the rule of its wiring.
CountsCheck check_counts(const Parts& census, const Sizing& sizing, const FabricSpec& spec);

// A sentence for each distance that the family has a formula for, and that the graph does not have.
std::vector<std::string> check_distances(const std::optional<Distances>& distances, const Sizing& sizing);

}  // namespace fabricheck
