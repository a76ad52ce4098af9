// The flow model: a message is a fluid that waits for its path's latency, and then drains at its max-min fair rate.
#pragma once

#include "sim/network/model.hpp"

namespace fabricheck {

// They differ only in the bandwidth solver: our own, SimGrid's, or SimGrid's with ours beside it for comparison.
EngineInfo flow_engine();
EngineInfo simgrid_engine();
EngineInfo both_engines();

}  // namespace fabricheck
