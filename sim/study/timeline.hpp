// Records when some ranks of a program compute and communicate, for the report's timeline.
#pragma once

#include "sim/analysis/row.hpp"
#include "sim/execute/execution.hpp"

namespace fabricheck {

// It keeps the first 64 lanes, and of those the first spans. It also adds up their busy times in equal intervals, which
// grow with the replay. Where there are more than four lanes, only the first and the last have their traffic kept.
class TimelineRecorder {
 public:
  TimelineRecorder(const TimelineSpec& spec, const Program& program, double expected_time);

  void add(const TimedOperation& timed);

  // The timeline as plain numbers, which can pass between processes.
  void append_to(std::vector<double>& numbers) const;
  static Timeline from(std::span<const double> numbers);

 private:
  static constexpr Count max_lanes = 64, max_spans = 8192, max_lanes_with_traffic = 4;
  static constexpr std::size_t max_intervals = 512;

  void add_span(std::size_t lane, double origin, const TimedOperation& timed);
  void add_busy_time(std::size_t line, double start, double end);

  // What one lane does along one axis, or its computing.
  struct Line {
    std::vector<double> seconds;  // by interval
    double end = 0;               // of its latest operation, so that two at once count once
  };

  const Program& program_;
  Count stride_;
  std::vector<std::vector<TimedComputation>> lanes_;
  std::vector<Line> lines_;  // by lane and axis, with the computing after the axes
  double interval_;
};

}  // namespace fabricheck
