// What a rank does in one pass through one chunk, and at the end of the step, in the order of Megatron-LM.
#pragma once

#include "collectives/workloads/training/layout.hpp"

namespace fabricheck {

// A computation, or else a collective.
struct Work {
  double seconds = 0;
  std::optional<GroupKind> group{};
  Collective collective{};
  Bytes size = 0;
};

struct PassWork {
  std::vector<Work> before_send, after_send;
};

PassWork work_of_pass(const TrainingLayout& layout, Count stage, Count chunk, bool is_backward);

// Every stage has the same collectives here, in other sizes.
std::vector<Work> closing_work(const TrainingLayout& layout, Count stage);

}  // namespace fabricheck
