// The collectives of a program whose times follow from their members' entries, so that they need no flows.
//
// A rank is in one collective at a time, which `JobExecutor` asserts as it enters each. So if every transfer on a link
// is of a collective, and all have the same sender or all the same receiver, then two collectives never meet there. A
// collective with only such links is *isolated* if it is also one of these:
//
// - A ring. Each transfer then takes its time alone. Lateness travels both ways round, so no rank leaves before the
//   last has entered. If the edges are equally fast, all leave at that entry plus the ring's own time.
// - Streams, on links that have room for their top rates. They begin together, and last just their time.
#pragma once

#include <span>

#include "sim/execute/closed_form.hpp"
#include "sim/network/summary.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// Both lists have an entry for each of the job's collectives.
struct IsolatedCollectives {
  struct LinkUse {
    std::uint32_t link, flows;  // at once
    double bytes;
  };

  // Adds the traffic that the collectives stand for. `as_run` are the closed forms after the replay.
  void add_loads(const ClosedForms& as_run, const Network& network, LinkLoads& loads) const;

  ClosedForms closed_forms;
  std::vector<std::vector<LinkUse>> links;  // of one run
};

IsolatedCollectives find_isolated(const Network& network, const Job& job, std::span<const Job* const> neighbours,
                                  const RoutingSpec& routing);

}  // namespace fabricheck
