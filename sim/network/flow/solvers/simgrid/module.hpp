// SimGrid and the libraries behind it take ten times as long to load as a small run takes on our own solver. So
// this solver is a module, loaded when it is first wanted.
#pragma once

#include "sim/network/flow/solvers/solver.hpp"

namespace fabricheck {

// SimGrid puts all of a flow on each of its links, so this throws if the flow is split.
inline void require_whole_flow(const FlowTable& flows, FlowId flow) {
  for (const std::uint32_t hop : flows.hops(flow)) {
    if (flows.share(hop) == 1) continue;
    throw bad_key("routing.policy",
                  "SimGrid cannot put a fraction of a flow on a link, as spray does; use simulation.engine: flow");
  }
}

}  // namespace fabricheck

extern "C" [[gnu::visibility("default")]] fabricheck::BandwidthSolver* fabricheck_new_simgrid_solver();
