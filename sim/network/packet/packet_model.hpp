// The packet model: whole packets on lossless links, with queues, lanes, back-pressure and congestion control. The flow
// model always runs first, so that a row has both answers and the terms of the gap stay as they are.
#pragma once

#include "sim/network/model.hpp"

namespace fabricheck {

EngineInfo packet_engine();

}  // namespace fabricheck
