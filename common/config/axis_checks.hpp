// Finds the ambiguous values on a sweep's axis. They refuse the whole sweep, where other bad values fail one point.
#pragma once

#include <string>
#include <vector>

#include "common/config/node.hpp"

namespace fabricheck {

// `axis` is a valid entry under `sweep`. Each message has its place.
std::vector<std::string> ambiguities_of(const Entry& axis);

}  // namespace fabricheck
