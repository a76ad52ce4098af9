// The exports that stand for a job, and so must take the time of its replay. Each refuses what it cannot express.
#pragma once

#include <string>
#include <vector>

#include "sim/run/scenario.hpp"

namespace fabricheck {

// Returns the notes for the user.
std::vector<std::string> export_platform(Scenario& scenario, const std::string& folder);

// Unless it `may_be_inexact`, the file is read back and replayed before it gets its name.
void export_goal(Scenario& scenario, const std::string& path, bool may_be_inexact);

}  // namespace fabricheck
