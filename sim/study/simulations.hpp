// Gives the rows of a run to the experiment's network model.
#pragma once

#include <vector>

#include "sim/study/replay_setup.hpp"
#include "sim/study/study.hpp"

namespace fabricheck {

// Simulates and checks each prediction, and writes the files that the options ask for.
std::vector<ResultRow> simulate(const ReplaySetup& setup, const std::vector<Prediction>& predictions,
                                const std::optional<LoadMap>& load_map, const RunOptions& options);

// Routes each pair of ranks that the jobs use, if that can fail, and throws what a replay would.
void require_routes(const ReplaySetup& setup, const std::vector<Prediction>& predictions);

}  // namespace fabricheck
