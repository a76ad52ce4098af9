// What a stage computes and sends in a training step, counted by formula. It shares no code with the order of the
// passes, since the check compares the two.
#pragma once

#include "collectives/workloads/training/layout.hpp"

namespace fabricheck {

struct CollectiveCount {
  GroupKind group;
  Collective collective;
  Bytes size;
  Count times;
};

struct StageCounts {
  double compute = 0;  // seconds for one micro-batch, both ways
  std::vector<CollectiveCount> per_micro_batch, at_end;
};

StageCounts count_stage(const TrainingLayout& layout, Count stage);

// The messages between the stages, of all the ranks.
Count count_hops(const TrainingLayout& layout);

}  // namespace fabricheck
