// A sweep's rows as its figures need them.
#pragma once

#include "common/config/axes.hpp"
#include "sim/page/figures.hpp"
#include "sim/study/sweep/summary.hpp"

namespace fabricheck::page {

// A result row, with its names as indices.
struct Sample {
  Count point;
  std::size_t collective, algorithm;
  double ranks, size, time;
};

struct SweepData {
  const Points& points;
  std::vector<std::string> collectives, algorithms;
  std::vector<Sample> samples;
  std::vector<std::pair<Count, double>> failed_rows;  // the point and size of each

  [[nodiscard]] Count stride(std::size_t axis) const {
    Count product = 1;
    for (std::size_t later = axis + 1; later < points.axes().size(); ++later) product *= points.axes()[later].size();
    return product;
  }
};

// Two collectives may have different algorithms of one name, so each has figures of its own.
void add_winner_figure(Figures& figures, const SweepData& data, std::size_t collective);

void add_seed_figure(Figures& figures, const Points& points, const Summary& summary);

}  // namespace fabricheck::page
