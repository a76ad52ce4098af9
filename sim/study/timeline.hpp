// Records when some ranks of a program compute, for the report's timeline.
#pragma once

#include <algorithm>

#include "sim/analysis/row.hpp"
#include "sim/execute/execution.hpp"

namespace fabricheck {

// It keeps the first 64 lanes, and of those the first spans.
class Timeline {
 public:
  Timeline(const TimelineSpec& spec, const Program& program)
      : program_(program), stride_(spec.stride), lanes_(std::min(spec.lanes, max_lanes)) {}

  void add(const Computation& computation) {
    if (computation.rank >= stride_ * lanes_.size() || computation.rank % stride_ != 0) return;
    const Count lane = computation.rank / stride_;
    std::vector<TimedComputation>& spans = lanes_[lane];
    const double origin = program_.list(computation.rank)[computation.operation].origin;
    if (!spans.empty() && spans.back().origin == origin) {
      spans.back().end = computation.end;
    } else if (spans.size() < max_spans / lanes_.size()) {
      spans.push_back({real(lane), origin, computation.start, computation.end});
    }
  }

  // Adds the spans as plain numbers, which can pass between processes.
  void append_to(std::vector<double>& numbers) const {
    for (const std::vector<TimedComputation>& spans : lanes_) {
      for (const auto& [lane, origin, start, end] : spans) numbers.insert(numbers.end(), {lane, origin, start, end});
    }
  }

  static std::vector<TimedComputation> from(std::span<const double> numbers) {
    std::vector<TimedComputation> spans;
    for (; !numbers.empty(); numbers = numbers.subspan(4))
      spans.push_back({numbers[0], numbers[1], numbers[2], numbers[3]});
    return spans;
  }

 private:
  static constexpr Count max_lanes = 64, max_spans = 8192;

  const Program& program_;
  Count stride_;
  std::vector<std::vector<TimedComputation>> lanes_;
};

}  // namespace fabricheck
