// The sentences that say why a replay differs from its prediction.
#pragma once

#include "sim/analysis/row.hpp"

namespace fabricheck {

// The reasons of those caveats that can make up a tenth of a gap or more.
std::string reasons_for(double gap, const Caveats& caveats);

// Adds a sentence for each large term of the row's gap, and for a user's formula that is out by more than `tolerance`.
void explain_gaps(ResultRow& row, const JobOutcome& outcome, const Fabric& fabric, double tolerance);

}  // namespace fabricheck
