// fabricheck's own engine.
#pragma once

#include <memory>

#include "sim/network/flow/solvers/engine.hpp"

namespace fabricheck {

struct FlowEngineOptions {
  // A full link is left alone while its load is within this part of its capacity. At 0 the rates are exact.
  double rate_tolerance = 0;
  double speed_up = 1;  // multiplies every capacity, to probe how sensitive a replay is
};

// An event-driven max-min engine.
std::unique_ptr<Engine> make_flow_engine(const FlowEngineOptions& options = {});

}  // namespace fabricheck
