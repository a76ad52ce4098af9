// The checks that refuse a sweep as a whole, before any point runs.
#pragma once

#include "sim/study/sweep/folder.hpp"

namespace fabricheck {

// Throws if any point asks for an engine that this build lacks.
void require_engines(const Points& points);

// For a folder that an earlier release began. Throws if this build lacks the engine that it began on, or refuses a
// point that has results there. Otherwise gives notes on the defaults that it keeps and on the points that must run
// again.
std::vector<std::string> admit_earlier_sweep(const Folder& folder, const Points& points);

}  // namespace fabricheck
