// The timings of the check that need no events, side by side. Each adds one piece of reality to the one before.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace fabricheck {

struct Clocks {
  enum Timing : std::uint8_t { ideal, own_latency, alone, alone_and_late };

  std::array<double, 4> times{};

  static Clocks all(double time) { return {{time, time, time, time}}; }
  double operator[](Timing timing) const { return times[timing]; }

  friend Clocks operator+(Clocks a, const Clocks& b) {
    for (std::size_t i = 0; i < a.times.size(); ++i) a.times[i] += b.times[i];
    return a;
  }
  friend Clocks operator*(Clocks a, double factor) {
    for (double& time : a.times) time *= factor;
    return a;
  }
  friend Clocks later(Clocks a, const Clocks& b) {
    for (std::size_t i = 0; i < a.times.size(); ++i) a.times[i] = std::max(a.times[i], b.times[i]);
    return a;
  }
};

}  // namespace fabricheck
