// Estimates the work of a run's replays before they start, and says how to make it less.
#pragma once

#include <string>
#include <vector>

#include "sim/study/replay_plan.hpp"

namespace fabricheck {

struct WorkEstimate {
  std::vector<double> costs;  // by replay, in transfers of the flow engine
  Forecast forecast;
};

// `predictions` and `plans` are by row. There is at least one replay.
WorkEstimate estimate_work(const ReplaySetup& setup, const std::vector<Prediction>& predictions,
                           const std::vector<RowPlan>& plans, const std::vector<PlannedReplay>& replays,
                           const RunOptions& options);

}  // namespace fabricheck
