// How close two computed numbers must be to count as equal. All are relative. A double is rounded by about 1e-16.
#pragma once

#include <algorithm>
#include <span>

namespace fabricheck::tolerance {

// A few operations on exact inputs: two formulas that are equal on paper.
inline constexpr double formula = 1e-14;

// What the solver and the clocks add up over one path or one step.
inline constexpr double step = 1e-13;

// A short calculation that is then rounded or compared: 0.3 / 0.1 is three lanes, and shares that sum to 1 fill a link.
inline constexpr double rounding = 1e-12;

// Sums of the same bytes or times, taken in another order.
inline constexpr double long_sum = 1e-10;

// The time of a whole replay, whose rounding grows over millions of steps. The engines agree no better than this.
inline constexpr double replay = 1e-9;

}  // namespace fabricheck::tolerance

namespace fabricheck {

// The position of the first time that is the least but for rounding.
inline std::size_t first_of_least(std::span<const double> times) {
  const double limit = std::ranges::min(times) * (1 + tolerance::replay);
  return static_cast<std::size_t>(std::ranges::find_if(times, [limit](double time) { return time <= limit; }) -
                                  times.begin());
}

}  // namespace fabricheck
