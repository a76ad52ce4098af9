// The replays behind the rows of a run.
#pragma once

#include <vector>

#include "sim/study/replay_setup.hpp"
#include "sim/study/study.hpp"

namespace fabricheck {

// Replays and checks each prediction, and writes the files that the options ask for.
std::vector<ResultRow> simulate(const ReplaySetup& setup, const std::vector<Prediction>& predictions,
                                const std::optional<LoadMap>& load_map, const RunOptions& options);

}  // namespace fabricheck
