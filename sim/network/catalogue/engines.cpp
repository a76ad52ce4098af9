#include "sim/network/catalogue/engines.hpp"

#include "common/invariant.hpp"
#include "sim/network/flow/flow_model.hpp"
#include "sim/network/packet/packet_model.hpp"

namespace fabricheck {

const std::vector<EngineInfo>& engine_catalogue() {
  static const std::vector<EngineInfo> all{flow_engine(), packet_engine(), simgrid_engine(), both_engines()};
  return all;
}

const EngineInfo& find_engine(std::string_view name) {
  const auto found = std::ranges::find(engine_catalogue(), name, &EngineInfo::name);
  FABRICHECK_ASSERT(found != engine_catalogue().end());
  return *found;
}

const EngineInfo& require_engine(const SimulationSpec& simulation) {
  const EngineInfo& engine = find_engine(simulation.engine);
  if (!engine.is_built()) throw bad_key("simulation.engine", std::string(engine.why_missing));
  return engine;
}

}  // namespace fabricheck
