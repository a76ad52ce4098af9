// The collectives of a program whose times follow from their members' entries, so that they need no flows.
//
// A rank is in one collective at a time. So if every transfer on a link is of a collective, and all have the same
// sender or all the same receiver, then two collectives never meet there. A collective with only such links is
// *isolated* if it is also one of these:
//
// - A ring. Each transfer then takes its time alone. Lateness travels both ways round, so no rank leaves before the
//   last has entered. If the edges are equally fast, all leave at that entry plus the ring's own time.
// - Streams, on links that have room for their top rates. They begin together, and last just their time.
#pragma once

#include <optional>
#include <span>

#include "sim/execute/job.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

struct Leaving {
  double time;
  Clocks clocks;
};

struct IsolatedCollective {
  struct LinkUse {
    std::uint32_t link, flows;  // at once
    double bytes;
  };
  struct RingPhase {
    std::uint32_t steps;
    double reducing;  // seconds in each step
  };

  // Turns the members' entries into the times at which they leave.
  void run(std::span<Leaving> members, const Leaving& last_entry);

  Clocks own_time;            // if `edges` is empty
  std::vector<Clocks> edges;  // from each rank to the next, unless they are all alike
  std::vector<RingPhase> phases;

  // Of one run.
  std::vector<LinkUse> links;
  Count transfers = 0;
  double bytes = 0;

  Count runs = 0;
};

using IsolatedCollectives = std::vector<std::optional<IsolatedCollective>>;  // beside the job's collectives

IsolatedCollectives find_isolated(const Network& network, const Job& job, std::span<const Job* const> neighbours,
                                  const RoutingSpec& routing);

}  // namespace fabricheck
