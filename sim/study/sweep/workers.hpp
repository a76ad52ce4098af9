// The child processes that run a sweep's points, and the limits that they are held to.
#pragma once

#include "common/process_pool.hpp"
#include "sim/study/sweep/attempt.hpp"

namespace fabricheck {

struct WorkOrder {
  const Points& points;
  std::string identity;
  unsigned workers = 1;
  TaskLimits limits;
  std::function<std::optional<Count>()> next_point;
  std::function<PointRecord(Count point)> earlier_record;  // whose rows need not be run again; it may have none
  std::function<void(Count point, std::string_view line)> on_record;
  Feedback feedback;
  std::function<void()> on_tick;  // several times a second
  std::function<bool()> is_done;  // if so, the points under way are abandoned
  SweepOrigin origin{};
};

// Runs points in long-lived child processes until there are none left, or TERM, INT, HUP or USR1 arrives; returns that
// signal, or 0. What fails, crashes or passes a limit is recorded as failed. No child remains afterwards. Throws
// FileChanged if a pinned file does.
int run_points(const WorkOrder& order);

}  // namespace fabricheck
