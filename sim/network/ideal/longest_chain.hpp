// The prediction for a program, which has no formula: its time on an ideal network.
#pragma once

#include "collectives/program/program.hpp"

namespace fabricheck {

using CollectiveTime = std::function<double(std::uint32_t group, std::uint32_t call)>;

// Every message costs just alpha and beta, and a collective takes its own time from when its last member enters.
// Throws if the program deadlocks, or if a message or a collective has no partner that agrees with it.
double longest_chain(const Program& program, const Cost& cost, const CollectiveTime& collective_time = {});

}  // namespace fabricheck
