// Short names for the values of an axis, for figures, where a whole map or file name would not fit.
#pragma once

#include "common/config/node.hpp"

namespace fabricheck {

// A map or a list is named by what sets it apart from the other values: `fat-tree`, or `cables 1%`.
std::vector<std::string> labels_of(const std::vector<Entry>& values, bool are_files);

}  // namespace fabricheck
