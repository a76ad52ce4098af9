// The statistics of one algorithm and size over the seeds of a sweep.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "common/config/axes.hpp"

namespace fabricheck {

struct SeedSample {
  Count point;
  Seeds seeds;
  double time;
};

struct Statistics {
  double mean = 0, least = 0, median = 0, p95 = 0, most = 0;  // percentiles are interpolated linearly
  std::optional<double> ci95_low, ci95_high;                  // of the mean, by Student's t
  std::string_view ci95_note;                                 // why several samples have no interval
};

// Student's t needs independent samples, and points that share a seed are not. So there is an interval only if one seed
// alone decides the time, and each of its values then counts once. `samples` must not be empty.
Statistics statistics_of(const std::vector<SeedSample>& samples, const Points& points);

// `values` must not be empty.
double mean_of(std::vector<double> values);

}  // namespace fabricheck
