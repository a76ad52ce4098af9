// The least time in which any routing can carry a traffic matrix, as an interval that narrows.
//
// Any routing's time is an upper end. Any cut gives a lower end, and so do any lengths of the arcs: the sum of demand x
// distance over that of capacity x length. So the interval holds the optimum whenever the work stops.
#pragma once

#include <optional>

#include "sim/bound/demands.hpp"

namespace fabricheck {

struct TimeInterval {
  double lower = 0;  // infinite if no live path joins some pair
  double upper = 0;
  std::string limit{};  // what gives the lower end, in words
};

// It stops when the ends are within `gap` of each other, when the upper one is down to `floor`, or after a fixed amount
// of work. `floor` is a lower end that is known already. `on_progress` hears the part of that work which is done.
TimeInterval least_time(const CapacityGraph& graph, const Demands& demands, double gap, double floor,
                        const std::function<void(double)>& on_progress);

}  // namespace fabricheck
