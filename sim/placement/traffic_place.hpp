// What synthetic traffic needs to know of its accelerators, and of the routes between them.
#pragma once

#include "collectives/workloads/workload.hpp"
#include "sim/placement/placement.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// It refers to the placement, the network and the routing.
TrafficPlace traffic_place_of(const Placement& placement, const PlacementSpec& spec, const Network& network,
                              const RoutingSpec& routing, const CostModel& model);

}  // namespace fabricheck
