// The key and the column of the flow engine's approximation.
#pragma once

#include "sim/network/model.hpp"

namespace fabricheck {

void add_rate_tolerance_key(EngineInfo& engine);
void add_rate_tolerance_column(EngineInfo& engine);

}  // namespace fabricheck
