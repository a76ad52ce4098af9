// The times that a job would take under four simple assumptions, which need no events. Each adds one piece of reality
// to the one before, and the differences between them are the terms of a row's gap.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace fabricheck {

struct ReferenceTimes {
  enum Timing : std::uint8_t {
    ideal,           // every message costs the formula's alpha and beta
    own_latency,     // it has the latency of its own path
    alone,           // it has its path to itself
    alone_and_late,  // and late ranks start late
  };

  std::array<double, 4> times{};

  static ReferenceTimes all(double time) { return {{time, time, time, time}}; }
  double operator[](Timing timing) const { return times[timing]; }

  friend ReferenceTimes operator+(ReferenceTimes a, const ReferenceTimes& b) {
    for (std::size_t i = 0; i < a.times.size(); ++i) a.times[i] += b.times[i];
    return a;
  }
  friend ReferenceTimes operator*(ReferenceTimes a, double factor) {
    for (double& time : a.times) time *= factor;
    return a;
  }
  friend ReferenceTimes later(ReferenceTimes a, const ReferenceTimes& b) {
    for (std::size_t i = 0; i < a.times.size(); ++i) a.times[i] = std::max(a.times[i], b.times[i]);
    return a;
  }
};

}  // namespace fabricheck
