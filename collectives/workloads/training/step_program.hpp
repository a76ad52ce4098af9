// A training step as a program. All the ranks of a pipeline stage share one list of operations.
#pragma once

#include "collectives/workloads/training/layout.hpp"

namespace fabricheck {

// One micro-batch through one chunk of a stage. It is the origin of its operations.
struct Pass {
  std::uint32_t micro_batch, chunk;
  bool is_backward;

  static Pass from_origin(std::uint32_t origin, Count chunks) {
    return {narrow(origin / 2 / chunks), narrow(origin / 2 % chunks), origin % 2 == 1};
  }
  [[nodiscard]] std::uint32_t origin(Count chunks) const {
    return narrow((micro_batch * chunks + chunk) * 2 + (is_backward ? 1 : 0));
  }
};

// With `has_barrier`, all the data-parallel groups run each of their last collectives as one schedule.
Program step_program(const TrainingLayout& layout, const AlgorithmsByCollective& algorithms, bool has_barrier);

// One rank of each stage, without its collectives.
Program lone_pipeline(const TrainingLayout& layout);

}  // namespace fabricheck
