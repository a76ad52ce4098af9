// The network models that `simulation.engine` can choose.
#pragma once

#include "sim/network/model.hpp"

namespace fabricheck {

const std::vector<EngineInfo>& engine_catalogue();
const EngineInfo& find_engine(std::string_view name);

// Throws if this build lacks the engine.
const EngineInfo& require_engine(const SimulationSpec& simulation);

}  // namespace fabricheck
