// What can be said of a contended job without a replay, because max-min sharing never gives a flow less than an equal
// share of each of its links.
//
// - A link's *peak load* is the most flows that can be on it at once, each counted by its share. A rank-channel is in
//   one step at a time, so of one sender's flows, or of one receiver's, only those of one step count.
// - A flow's *worst time* is its latency, and then its bytes at the least of capacity / peak load on its path.
// - A step's *worst time* is the longest that a rank-channel needs for one flow's worst time and its own reducing.
//
// By induction, every rank-channel has left a step by the sum of the worst times so far. That is the upper bound. One
// that leaves just then is *last*. A link is *critical* in a step if all of its peak load is in that step, with equal
// sizes and latencies, each with an end that is last, and each with its worst time from this link. These flows start
// together, and each gets at least an equal share of the link, so none gets more: all take just their worst time. If
// that leaves some rank-channel last in every step, the job takes exactly the upper bound, as it does under lockstep.
//
// For example, a ring of six goes back and forth between two leaves, with one cable between them. Three flows cross it
// each way, and take 3 ms at worst where one alone takes 1 ms. They start together and end together, so all six ranks
// are last again, and ten steps take 30 ms. If one of the three had a shorter latency, it would get ahead, and the
// bound of 30 ms would be all that is known.
#pragma once

#include "sim/network/flow/replay.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// Neither function suits neighbours, or a policy that watches the load.

// The lower bound is the time that the busiest link needs for its bytes.
TimeBounds time_bounds(const Network& network, const PlacedSchedule& job, const RoutingSpec& routing,
                       double latest_delay);

// Whether critical links hold each of the job's groups to that upper bound. It must have no late ranks.
bool has_critical_links(const Network& network, const PlacedSchedule& job, const RoutingSpec& routing);

}  // namespace fabricheck
