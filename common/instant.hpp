// Times on a simulation's clock, in seconds.
#pragma once

#include <limits>

namespace fabricheck {

inline constexpr double never = std::numeric_limits<double>::infinity();

// Events this close are one instant. It is about 250 times a double's rounding, which would otherwise put ranks that
// are in step out of it.
constexpr double end_of_instant(double now) { return now * (1 + 0x1p-44); }

}  // namespace fabricheck
