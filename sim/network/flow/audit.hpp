// The checks that would catch a faulty solver.
#pragma once

#include "sim/network/flow/replay.hpp"

namespace fabricheck {

// The audit uses only when flows started and ended: no link carried more than its capacity allows in its busy time;
// contention cost no less than nothing, and nothing if no link was ever shared; and the time lies within the summary's
// bounds. Each may be out by the solver's `rate_tolerance`. It fills in the summary's failure and its digest of loads.
void audit_replay(FlowSummary& summary, const LinkLoads& loads, const Network& network, double rate_tolerance);

// Adds a failure if our solver's replay failed its audit, or differs from SimGrid's by more than `tolerance` and by
// more than chaos explains. `spread` is as in chaos.hpp, and 0 where it was not measured.
void compare_solvers(JobOutcome& outcome, const FlowSummary& simgrid, const FlowSummary& own, double tolerance,
                     double spread);

}  // namespace fabricheck
