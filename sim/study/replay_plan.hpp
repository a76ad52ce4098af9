// Decides which replays a row of results needs, and what each of them may leave out.
#pragma once

#include <vector>

#include "sim/network/flow/fast_forward.hpp"
#include "sim/study/study.hpp"

namespace fabricheck {

struct PlannedReplay {
  std::size_t row;
  EngineKind engine;
  bool is_reported;  // its time is the row's, and it writes the row's part of each file
  bool skips_repeats;
  std::vector<std::uint32_t> neighbours;  // their places in the setup
  double speed_up = 1;                    // of the flow engine's links
  double time_alone = 0;                  // with neighbours: what the replay without them gave, once that is known
};

// Each list has a replay for each engine, SimGrid first. The second is empty if no neighbour matters.
struct RowPlan {
  Proved proved = Proved::nothing;
  std::vector<std::uint32_t> neighbours;
  std::vector<PlannedReplay> alone, beside_neighbours;
};

std::vector<RowPlan> plan_rows(const ReplaySetup& setup, const std::vector<Prediction>& predictions,
                               const RunOptions& options);

}  // namespace fabricheck
