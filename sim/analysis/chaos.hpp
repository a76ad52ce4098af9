// Ranks that share links out of step can magnify rounding until two correct programs give different times. A replay's
// spread measures that: it is how far the flow engine's time moves when the capacities change in their 12th digit.
#pragma once

#include <array>

#include "sim/analysis/row.hpp"

namespace fabricheck {

// The relative changes of the capacities. The first tells whether a replay is chaotic, and the rest by how much.
inline constexpr std::array<double, 4> chaos_probes{1e-12, -1e-12, 2e-12, -2e-12};

bool is_chaotic(double time, double spread);

// Whether two times of one replay may lie so far apart.
bool chaos_explains(double time, double other_time, double spread);

// Adds a caution that gives the measured spread, if the replay is chaotic.
void caution_of_spread(ResultRow& row, double spread);

// For a replay that was not measured: adds a caution if it is of the kind that can be chaotic.
void caution_of_chaos(ResultRow& row, const ReplaySummary& summary);

}  // namespace fabricheck
