// The median and the other percentiles of a sample.
#pragma once

#include <algorithm>
#include <vector>

#include "common/arithmetic.hpp"

namespace fabricheck {

// Interpolates linearly. `fraction` runs from 0 to 1, and `values` must not be empty.
inline double percentile_of_sorted(const std::vector<double>& values, double fraction) {
  const double place = fraction * (real(values.size()) - 1);
  const auto below = static_cast<std::size_t>(place);
  return values[below] + (place - real(below)) * (values[std::min(below + 1, values.size() - 1)] - values[below]);
}

inline double percentile(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  return percentile_of_sorted(values, fraction);
}

}  // namespace fabricheck
