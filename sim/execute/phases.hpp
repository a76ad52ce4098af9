// The steps of a schedule, gathered into runs that repeat.
#pragma once

#include <vector>

#include "collectives/schedule.hpp"

namespace fabricheck {

// A run of steps that have the same transfers, such as the p - 1 steps in which a ring reduces.
struct Phase {
  std::uint32_t first_step, steps;
};

inline std::vector<Phase> phases_of(const Schedule& schedule) {
  std::vector<Phase> phases;
  for (std::uint32_t step = 0; step < schedule.dimensions().steps; step += phases.back().steps)
    phases.push_back({step, schedule.repeats(step)});
  return phases;
}

// Whether at least half of its steps repeat the one before. The proofs and bounds that ask this know only transfers
// with two ends.
inline bool is_repetitive(const Schedule& schedule) {
  if (!schedule.switch_reductions().empty()) return false;
  const std::size_t phases = phases_of(schedule).size();
  return phases > 0 && 2 * phases <= schedule.dimensions().steps;
}

}  // namespace fabricheck
