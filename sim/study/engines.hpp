// Whether an experiment's engine can replay it, found out without replaying anything.
#pragma once

#include "sim/study/replay_setup.hpp"

namespace fabricheck {

// Throws if this build lacks the engine.
void require_engine(const Experiment& experiment);

// Routes each pair of ranks that the jobs use, if that can fail, and throws what a replay would.
void require_routes(const ReplaySetup& setup);

}  // namespace fabricheck
