// Ranks that share links out of step can magnify rounding until two correct programs give different times. A replay's
// *spread* measures that: it is how far its time moves when the capacities change in their 12th digit.
#pragma once

#include "sim/network/flow/replay.hpp"

namespace fabricheck {

// `time_at` replays the job with every capacity multiplied by its argument, and `time` is what it gives for 1.
double measure_spread(double time, const std::function<double(double speed_up)>& time_at);

// Whether two times of one replay may lie so far apart.
bool chaos_explains(double time, double other_time, double spread);

// Adds a caution that gives the measured spread, if the replay is chaotic.
void caution_of_spread(JobOutcome& outcome, double spread);

// Adds a caution if a replay whose spread was not measured is of the kind that can be chaotic.
void caution_of_chaos(JobOutcome& outcome, const FlowSummary& summary, Count ranks);

}  // namespace fabricheck
