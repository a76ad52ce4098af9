// Finds the neighbours that a replay can leave out. One that can share no link with the job, even by way of other
// neighbours, cannot change the job's flows.
#pragma once

#include <span>
#include <vector>

#include "sim/execute/job.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// Gives their places in `neighbours`, in order. It gives none if finding out would take far longer than the job's
// replay.
std::vector<std::uint32_t> neighbours_out_of_reach(const Network& network, const Job& job,
                                                   std::span<const Job> neighbours, const RoutingSpec& routing);

}  // namespace fabricheck
