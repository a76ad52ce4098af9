// The proofs that let a replay under rendezvous skip the steps that repeat.
//
// Under lockstep the network is empty at each barrier, so one step of a phase can stand for all of it. A job under
// rendezvous may be paced that way if it makes no difference to the replay, or to any of the reference times.
//
// In those times each transfer has a fixed cost. Lockstep only makes ranks wait, so its time is an upper bound. A rank
// takes its steps one after another, so the sum of its own steps is a lower bound. If some rank is the slowest in every
// step, the two meet. That settles the replay too if no two transfers can ever be on a link at once, since each then
// takes its time alone. If they can, it takes the critical links of equal_shares.hpp.
//
// For example, a ring of four has 6 steps, and its transfers take 1, 1, 1 and 3 ms on links of their own. Lockstep
// takes 6 x 3 ms. So does the rank that sends the slow transfer, on its own. Rendezvous must therefore take 18 ms too.
#pragma once

#include "sim/network/model.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// Tells what is the same under rendezvous as under lockstep. It does not try where there would be little to skip.
Proved compare_with_lockstep(const Network& network, const Job& job, const RoutingSpec& routing);

}  // namespace fabricheck
