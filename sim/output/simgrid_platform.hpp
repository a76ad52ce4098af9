// The export of a fabric as a SimGrid platform, for smpirun.
#pragma once

#include <string>
#include <vector>

#include "sim/placement/placement.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// Writes platform.xml, hostfile and smpirun.args, and returns sentences on what they hold and how to use them. A large
// platform has routes only for `jobs`.
std::vector<std::string> export_simgrid(const std::string& folder, const Network& network, const RoutingSpec& routing,
                                        const Placement& placement, const std::vector<Job>& jobs);

}  // namespace fabricheck
