// What running a job tells, on any network.
#pragma once

#include <array>

#include "collectives/program/program.hpp"
#include "sim/execute/reference_times.hpp"

namespace fabricheck {

// A computation, a rank's part of a collective, or a send until it has arrived.
struct TimedOperation {
  std::uint32_t rank, operation;
  double start, end;
};

struct Execution {
  double time = 0;  // what its row reports: its end or, for traffic under a load, the mean completion time
  double end = 0;
  double fastest_group = 0;
  std::array<AxisTraffic, parallel_axes> traffic{};  // of a program: its collectives by their axes, and its sends last
  ReferenceTimes reference;
  Count transfers = 0, transfers_replayed = 0;
  TrafficTally tally{};
};

}  // namespace fabricheck
