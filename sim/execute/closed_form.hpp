// A collective whose time follows from its members' entries, so that it sends no messages.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/execute/execution.hpp"

namespace fabricheck {

struct ClosedForm {
  // When a member enters or leaves, by the clock and by the reference times.
  struct Moment {
    double time;
    ReferenceTimes reference;
  };
  struct RingPhase {
    std::uint32_t steps;
    double reducing;  // seconds in each step
  };

  // Turns the members' entries into the moments at which they leave.
  void run(std::span<Moment> members, const Moment& last_entry);

  // Without `edges`, all the members leave `own_time` after the last has entered. With them it is a ring, whose
  // transfers from each rank to the next cost that much.
  ReferenceTimes own_time;
  std::vector<ReferenceTimes> edges;
  std::vector<RingPhase> phases;

  AxisTraffic traffic;  // that one run stands for
  Count runs = 0;
};

// One entry for each of a job's collectives, or no entries if none has a closed form.
using ClosedForms = std::vector<std::optional<ClosedForm>>;

}  // namespace fabricheck
