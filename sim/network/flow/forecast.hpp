// Estimates the work of a replay before it starts, and says how to make it less.
#pragma once

#include "sim/network/flow/replay.hpp"

namespace fabricheck {

// Its cost is that on our own solver.
ReplayWork forecast_replay(const ModelSetup& setup, const Job& job, const ReplayPlan& plan, Proved proved,
                           bool is_on_simgrid);

}  // namespace fabricheck
