// The audit of a replay, which would catch a faulty engine. It also finds the busiest links.
#pragma once

#include "sim/network/flow/meter.hpp"
#include "sim/network/flow/summary.hpp"
#include "topology/network.hpp"

namespace fabricheck {

// The audit uses only when flows started and ended: every flow ended; no link carried more than its capacity allows in
// its busy time; contention cost no less than nothing, and nothing if no link was ever shared; and the time lies within
// the summary's bounds. Each may be out by the engine's `rate_tolerance`.
void audit_replay(ReplaySummary& summary, const LinkLoads& loads, const Network& network, double rate_tolerance);

}  // namespace fabricheck
