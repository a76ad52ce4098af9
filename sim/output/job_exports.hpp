// The exports that stand for a job. Each refuses what it cannot express.
#pragma once

#include <string>
#include <vector>

#include "sim/study/scenario.hpp"

namespace fabricheck {

// Returns the notes for the user.
std::vector<std::string> export_platform(Scenario& scenario, const std::string& folder);

void export_goal(Scenario& scenario, const std::string& path);

}  // namespace fabricheck
