// One replay of a job as packets, beside all its neighbours.
#pragma once

#include "sim/network/model.hpp"

namespace fabricheck {

// The outcome and the loads are the flow model's. This adds the packets' summary, their queues and what the observer
// gathered. Throws on a deadlock.
void replay_packets(const ModelSetup& setup, const Job& job, const Observer& observer, LinkLoads& loads,
                    JobOutcome& outcome);

}  // namespace fabricheck
