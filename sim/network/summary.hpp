// What a network model tells of one replay.
#pragma once

#include <array>
#include <span>

#include "common/large_vector.hpp"
#include "sim/execute/execution.hpp"
#include "sim/execute/messages.hpp"

namespace fabricheck {

struct alignas(32) LinkLoad {
  double bytes = 0;
  double busy = 0;  // seconds; while the link is in use, less the time at which that began
  std::uint32_t flows = 0;
  std::uint32_t peak_flows = 0;
  std::uint32_t peak_step : 30 = 0;  // the step in which it first had that many
  bool was_shared : 1 = false;       // by two transfers at once
  bool met_neighbour : 1 = false;    // one of the job's and one of a neighbour's
  Slot transfer = none;              // the one that found it idle
};

using LinkLoads = LargeVector<LinkLoad>;  // by link

// The part of one of the job's messages that took one path, once it has arrived.
struct FlowRecord : MessageName {
  std::uint32_t id;  // no other flow under way has it
  double bytes;
  double latency;
  double start;  // before the latency
  double end;
  std::span<const LinkId> links;
  std::span<const double> shares;  // of the flow on each link; empty if all are 1

  [[nodiscard]] double share(std::size_t hop) const { return shares.empty() ? 1 : shares[hop]; }
};

struct BusyLink {
  LinkId link = no_link;
  std::uint32_t flows = 0;  // the most that it carried at once
  std::uint32_t step = 0;   // in which it first did
  double capacity = 0, bytes = 0;

  [[nodiscard]] double seconds() const { return link == no_link ? 0 : bytes / capacity; }
};

// It is small and flat, so that it passes between processes as bytes.
struct ReplaySummary : Execution {
  // Each is the link of its kind with the most bytes for its capacity, and the first such on a tie.
  BusyLink bottleneck;
  BusyLink port;             // of the endpoints' and the scale-up links
  BusyLink in_network;       // of all but the scale-up links
  BusyLink shared;           // of those that carried two transfers at once
  BusyLink with_neighbours;  // of those that carried the job's and a neighbour's at once
  BusyLink slow;             // of those that a fault has slowed, or that are slower than an endpoint's in use

  std::uint32_t peak_flows = 0;  // on any link
  bool uses_scale_up = false;
  bool alone_shares_ports = false;        // as the formula does, so a transfer may well beat its time alone
  std::array<char, 256> audit_failure{};  // a sentence, or empty
};

// What a replay as packets adds. It is flat too.
struct PacketSummary : Execution {
  Count hops = 0, pauses = 0, marks = 0;
  double stalled = 0;  // summed over the links
  Bytes peak_queue = 0;
  LinkId fullest = no_link, most_marked = no_link;
  LinkId root = no_link;    // of the congestion tree that held up the job most
  Count links_held_up = 0;  // the most that the tree had at once
  Bytes buffer_needed = 0;  // for a round trip of the root's credits, if its buffer is smaller
  std::array<char, 256> audit_failure{};
};

struct LinkQueue {
  double stalled = 0;  // seconds in which it had packets, but no credits or a pause
  Bytes peak_bytes = 0;
};
using LinkQueues = std::vector<LinkQueue>;  // by link; empty if the model has no queues

// Some links' queues at even intervals, from time 0.
struct QueueHistory {
  double interval = 0;
  std::vector<LinkId> links{};
  std::vector<double> bytes{};  // all of one link, and then all of the next
};

struct Network;

// Fills in the summary's busiest links, its peak of flows and whether it uses the scale-up links.
void find_busiest_links(ReplaySummary& summary, const LinkLoads& loads, const Network& network);

}  // namespace fabricheck
