// What is kept of one replay. It is small and flat, so that it passes between processes as bytes.
#pragma once

#include <array>
#include <cmath>

#include "sim/execute/job.hpp"

namespace fabricheck {

struct BusyLink {
  LinkId link = no_link;
  std::uint32_t flows = 0;  // the most that it carried at once
  std::uint32_t step = 0;   // in which it first did
  double capacity = 0, bytes = 0;

  [[nodiscard]] double seconds() const { return link == no_link ? 0 : bytes / capacity; }
};

// What a job must take, whatever the order of its events.
struct TimeBounds {
  double least = 0, most = HUGE_VAL;
};

struct Traffic {
  Count transfers = 0;
  double bytes = 0;
};

struct ReplaySummary {
  double time = 0;
  double fastest_group = 0;
  std::array<Traffic, parallel_axes> traffic{};  // of a program: its collectives by their axes, and its sends last
  Clocks clocks;
  Count transfers = 0, transfers_replayed = 0, flows_unfinished = 0;
  bool any_shared = false;
  bool may_be_chaotic = false;  // links were shared, and no barrier emptied the network between steps
  bool alone_is_lower_bound = true;
  bool alone_shares_ports = false;  // as the formula does, so a transfer may well beat its time alone
  TimeBounds bounds;                // worked out for a contended job that repeats its steps under rendezvous

  // The audit fills in the rest, from the links' loads.
  // Of each kind of link, the one with the most bytes for its capacity; the first on a tie.
  BusyLink bottleneck;
  BusyLink port;                 // of the endpoints' and the scale-up links
  BusyLink in_network;           // of all but the scale-up links
  BusyLink shared;               // of those that carried two transfers at once
  BusyLink with_neighbours;      // of those that carried the job's and a neighbour's at once
  BusyLink slow;                 // of those that a fault has slowed, or that are slower than an endpoint's in use
  std::uint32_t peak_flows = 0;  // on any link
  double load_digest = 0;        // the links' bytes, each with a weight of its own
  bool uses_scale_up = false;
  std::array<char, 256> audit_failure{};  // a sentence, or empty
};

}  // namespace fabricheck
