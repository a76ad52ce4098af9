// Records when the first rank of each stage of a training step computes each pass, for the report.
#pragma once

#include <algorithm>

#include "sim/analysis/step.hpp"
#include "sim/execute/execution.hpp"

namespace fabricheck {

// It keeps the first 64 stages, and of those the first passes.
class Timeline {
 public:
  Timeline(const TrainingLayout& layout, const Program& program)
      : program_(program),
        stride_(layout.stride(ParallelAxis::pipeline)),
        stages_(std::min(layout.spec.pipeline, max_stages)) {}

  void add(const Computation& computation) {
    if (computation.rank >= stride_ * stages_.size() || computation.rank % stride_ != 0) return;
    const Count stage = computation.rank / stride_;
    std::vector<TimedPass>& passes = stages_[stage];
    const double origin = program_.list(computation.rank)[computation.operation].origin;
    if (!passes.empty() && passes.back().origin == origin) {
      passes.back().end = computation.end;
    } else if (passes.size() < max_passes / stages_.size()) {
      passes.push_back({real(stage), origin, computation.start, computation.end});
    }
  }

  // Adds the passes as plain numbers, which can pass between processes.
  void append_to(std::vector<double>& numbers) const {
    for (const std::vector<TimedPass>& passes : stages_) {
      for (const auto& [stage, origin, start, end] : passes) numbers.insert(numbers.end(), {stage, origin, start, end});
    }
  }

  static std::vector<TimedPass> from(std::span<const double> numbers) {
    std::vector<TimedPass> passes;
    for (; !numbers.empty(); numbers = numbers.subspan(4))
      passes.push_back({numbers[0], numbers[1], numbers[2], numbers[3]});
    return passes;
  }

 private:
  static constexpr Count max_stages = 64, max_passes = 8192;

  const Program& program_;
  Count stride_;
  std::vector<std::vector<TimedPass>> stages_;
};

}  // namespace fabricheck
