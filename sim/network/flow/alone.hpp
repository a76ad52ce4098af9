// The time that one transfer's flows take with the network to themselves.
#pragma once

#include <span>

#include "sim/network/flow/solvers/flow_table.hpp"

namespace fabricheck {

// When the last of a few flows ends if nothing else is in the network, and each starts to drain after its latency.
// It shares no code with the solvers, since the check compares them with it.
double time_alone(const FlowTable& table, IdRange<FlowId> flows, std::span<const double> latencies,
                  std::span<const double> capacities);

}  // namespace fabricheck
