#include "sim/study/timeline.hpp"

#include <algorithm>

namespace fabricheck {

TimelineRecorder::TimelineRecorder(const TimelineSpec& spec, const Program& program, double expected_time)
    : program_(program),
      stride_(spec.stride),
      lanes_(std::min(spec.lanes, max_lanes)),
      lines_(lanes_.size() * (parallel_axes + 1)),
      interval_(std::max(expected_time, 1e-9) * 1.25 / max_intervals) {}

void TimelineRecorder::add(const TimedOperation& timed) {
  if (timed.rank >= stride_ * lanes_.size() || timed.rank % stride_ != 0) return;
  const Count lane = timed.rank / stride_;
  const Operation& operation = program_.list(timed.rank)[timed.operation];
  std::size_t axis = parallel_axes;
  if (operation.kind == Operation::Kind::compute) {
    add_span(lane, operation.origin, timed);
  } else if (lanes_.size() <= max_lanes_with_traffic || lane == 0 || lane + 1 == lanes_.size()) {
    axis = static_cast<std::size_t>(operation.is_message() ? ParallelAxis::pipeline
                                                           : program_.calls[operation.call()].axis);
  } else {
    return;
  }
  add_busy_time(lane * (parallel_axes + 1) + axis, timed.start, timed.end);
}

void TimelineRecorder::add_span(std::size_t lane, double origin, const TimedOperation& timed) {
  std::vector<TimedComputation>& spans = lanes_[lane];
  if (!spans.empty() && spans.back().origin == origin) {
    spans.back().end = timed.end;
  } else if (spans.size() < max_spans / lanes_.size()) {
    spans.push_back({real(lane), origin, timed.start, timed.end});
  }
}

void TimelineRecorder::add_busy_time(std::size_t line, double start, double end) {
  for (; end >= interval_ * max_intervals; interval_ *= 2) {
    for (auto& [seconds, last] : lines_) {
      for (std::size_t i = 0; i < seconds.size(); ++i) seconds[i / 2] += std::exchange(seconds[i], 0);
    }
  }
  auto& [seconds, last] = lines_[line];
  start = std::max(start, std::exchange(last, std::max(last, end)));
  if (end <= start) return;
  seconds.resize(max_intervals);
  for (auto i = static_cast<std::size_t>(start / interval_); i < max_intervals && real(i) * interval_ < end; ++i)
    seconds[i] += std::max(0.0, std::min(end, real(i + 1) * interval_) - std::max(start, real(i) * interval_));
}

void TimelineRecorder::append_to(std::vector<double>& numbers) const {
  const auto lines = std::ranges::count_if(lines_, [](const Line& line) { return !line.seconds.empty(); });
  numbers.insert(numbers.end(), {interval_, static_cast<double>(lines)});
  for (std::size_t line = 0; line < lines_.size(); ++line) {
    if (!lines_[line].seconds.empty()) numbers.push_back(real(line));
    for (const double seconds : lines_[line].seconds) numbers.push_back(seconds / interval_);
  }
  for (const std::vector<TimedComputation>& spans : lanes_) {
    for (const auto& [lane, origin, start, end] : spans) numbers.insert(numbers.end(), {lane, origin, start, end});
  }
}

Timeline TimelineRecorder::from(std::span<const double> numbers) {
  if (numbers.empty()) return {};
  Timeline timeline{.interval = numbers[0]};
  timeline.busy.resize(static_cast<std::size_t>(numbers[1]));
  numbers = numbers.subspan(2);
  for (Timeline::Busy& busy : timeline.busy) {
    const auto line = static_cast<std::size_t>(numbers[0]);
    const std::span shares = numbers.subspan(1, max_intervals);
    busy = {line / (parallel_axes + 1), line % (parallel_axes + 1), {shares.begin(), shares.end()}};
    while (!busy.shares.empty() && busy.shares.back() == 0) busy.shares.pop_back();
    numbers = numbers.subspan(1 + max_intervals);
  }
  for (; !numbers.empty(); numbers = numbers.subspan(4))
    timeline.spans.push_back({numbers[0], numbers[1], numbers[2], numbers[3]});
  return timeline;
}

}  // namespace fabricheck
