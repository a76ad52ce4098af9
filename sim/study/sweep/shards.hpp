// The division of a sweep's points among processes that cannot talk to each other.
#pragma once

#include <vector>

#include "sim/study/sweep/revisions.hpp"

namespace fabricheck {

// Which shard has which point. It depends only on the sweep and the number of shards, never on what is finished, so
// shards need not hear of each other.
//
// Each point's cost is estimated, and the costliest goes to the shard with least so far. In a very large sweep that
// would take too long, and a hash balances as well.
class Shards {
 public:
  Shards(const Points& points, Count shards, const SweepOrigin& origin);

  [[nodiscard]] Count shard_of(Count point) const;

  // The point to run at this turn: the costly ones come first, so that no worker is left alone with one at the end.
  [[nodiscard]] Count in_turn(Count turn) const { return order_.empty() ? turn : order_[turn]; }

  // Relative to the other points.
  [[nodiscard]] double cost(Count point) const { return costs_.empty() ? 1 : costs_[point]; }

 private:
  Count shards_;
  std::vector<double> costs_;
  std::vector<std::uint32_t> order_, shard_of_;
};

}  // namespace fabricheck
