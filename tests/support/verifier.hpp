// Proves that a schedule computes its collective.
#pragma once

#include <optional>
#include <string>

#include "collectives/algorithm.hpp"

namespace fabricheck {

// Plays the schedule on counts of contributions, and returns the first thing wrong with it: a rank that ends without
// some contribution or with one twice, a send that nobody receives, channels that touch the same chunk, or a step that
// does not repeat as promised. Of a schedule that names no chunks it checks only the form. Memory is ranks x ranks x
// chunks, so it is for small jobs.
std::optional<std::string> verify(Collective collective, const Schedule& schedule);

}  // namespace fabricheck
