// Finds the neighbours that a replay needs. One that can share no link with the job, even by way of other neighbours,
// cannot change the job's flows.
#pragma once

#include <span>
#include <vector>

#include "sim/execute/job.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// Their places in `neighbours`, in order. All are kept if finding out would take far longer than the job's own replay.
std::vector<std::uint32_t> neighbours_that_matter(const Network& network, const Job& job,
                                                  std::span<const Job> neighbours, const RoutingSpec& routing);

}  // namespace fabricheck
