// The state of the packet engine's links, and of the packets on them. Switches have none of their own: a link holds the
// queue at its start, and counts the buffer at its end.
#pragma once

#include "common/large_vector.hpp"
#include "sim/network/packet/events.hpp"
#include "sim/network/packet/lanes.hpp"
#include "sim/network/packet/spec.hpp"

namespace fabricheck {

using PacketId = std::uint32_t;
using LaneId = std::uint8_t;
inline constexpr LaneId no_lane = 255;
inline constexpr std::uint8_t until_the_end = 255;

struct alignas(32) Packet {
  PacketId next = none;       // behind it in its input's queue, or among the free packets
  PacketId next_turn = none;  // the first packet of the input whose turn at the output follows
  LinkId in = no_link;        // by which it came; none at its sender
  std::uint32_t flow = 0;
  std::uint32_t step = 0;                 // the next of its route
  std::int32_t bytes = 0;                 // with its header
  std::uint32_t input_port : 24 = 0;      // that of `in`
  std::uint32_t links_in_window : 8 = 0;  // that it must begin before it leaves its flow's window, or `until_the_end`
  LaneId lane = 0, out_lane = 0;          // by the routing's rule, which may want more than there are
  bool is_marked : 1 = false, has_left_sender : 1 = false;
  bool is_routed : 1 = false, is_choosing : 1 = false, is_on_last_link : 1 = false;
};

// One link of a flow's route or, with `no_link`, all those that the switches choose for each packet.
struct RouteStep {
  LinkId link;
  PacketId last_queued = none;  // outside the switches, each flow is an input of its own
  EndpointId destination{none};
  bool is_last = false;
};

// What many links have in common.
struct LinkKind {
  double ps_per_byte = 0;
  Picoseconds cable = 0, latency = 0;  // the second includes the switch at its end
  LinkOrder order;
  bool leaves_switch = false, enters_switch = false;  // of the network, and not of the scale-up links
  bool has_buffer = false;                            // one that can fill
  std::int64_t room = 0;                              // of that, with PFC's headroom
  double speed = 0;                                   // as sold
};

struct Lane {
  static constexpr std::int32_t endless = std::numeric_limits<std::int32_t>::max();

  std::int32_t credits = endless;      // in bytes; under PFC endless, or negative while it is paused
  std::int32_t held = 0;               // in the buffer
  PacketId first = none, last = none;  // of the packets that are the first of their inputs, in turn
  std::uint32_t inputs = none;         // where `Links::last_queued` has an entry for each port of the switch
  LaneId next = no_lane;               // in the link's turns
  bool is_blocked = false;             // its first packet lacks credits, so it has no turn
  bool has_sent_pause = false;
};

struct alignas(64) LinkState {
  Picoseconds busy_until = 0;
  Count bytes = 0;  // sent, with headers
  std::int64_t queued = 0;
  Count peak_queue : 40 = 0;
  Count input_port : 24 = 0;  // its number at its end, from 0
  std::uint32_t kind = 0;
  Lane lane;  // the first
  LaneId first_turn = no_lane, last_turn = no_lane;
  bool will_wake = false;
  bool is_stalled = false;  // it is idle, and all its packets lack credits
};

// What is seldom needed of a link.
struct LinkTally {
  Picoseconds stalled = 0;  // while it is stalled, less the time at which that began
  Count missing_bytes = 0;  // by which its packets were short of full
  Count marks = 0;
  std::int64_t own_queue = 0;  // the part of its queue that is its own accelerator's, and so not yet in the network
  bool has_had_queue = false;
};

// The packets of an input's lane that wait behind the first.
struct InputFifo {
  PacketId first = none, last = none;
  bool is_busy = false;
};

struct Links {
  Links(const Network& of, const PacketSpec& its_spec, const PolicyInfo& policy);

  [[nodiscard]] LinkState& at(LinkId link) { return states[index(link)]; }
  [[nodiscard]] const LinkState& at(LinkId link) const { return states[index(link)]; }
  [[nodiscard]] const LinkKind& kind_of(LinkId link) const { return kinds[at(link).kind]; }
  [[nodiscard]] Lane& lane(LinkId link, LaneId id) { return id == 0 ? at(link).lane : lanes[id - 1U][index(link)]; }
  [[nodiscard]] const Lane& lane(LinkId link, LaneId id) const {
    return id == 0 ? at(link).lane : lanes[id - 1U][index(link)];
  }
  [[nodiscard]] LaneId lane_count() const { return static_cast<LaneId>(lanes.size() + 1); }

  // The lane that a packet has, if the routing's rule gives it this one.
  [[nodiscard]] LaneId lane_for(LaneId wanted) const { return std::min(wanted, last_lane); }

  // Makes the lanes up to this one, as far as the spec allows.
  void want_lane(std::uint32_t wanted);

  // Makes room in `last_queued` for the inputs of one of the link's lanes.
  std::uint32_t add_inputs(LinkId link);
  void note_peak(LinkId link);
  [[nodiscard]] std::int64_t queue_at(LinkId link) const { return at(link).queued - tallies[index(link)].own_queue; }

  [[nodiscard]] Lane empty_lane(LinkId link) const;
  [[nodiscard]] Count payload_of(LinkId link) const;

  // How long a packet takes from one switch to the next, at most on most links.
  [[nodiscard]] Picoseconds usual_hop() const;

  const Network& network;
  const PacketSpec& spec;
  LaneId last_lane;
  bool lacks_lanes = false;  // the routing has wanted more, so it may deadlock

  std::vector<LinkKind> kinds;
  LargeVector<LinkState> states;
  std::vector<LargeVector<Lane>> lanes;        // from the second on, and then by link
  std::vector<std::vector<InputFifo>> inputs;  // by lane and link, under `input-fifo`
  std::vector<LinkTally> tallies;
  std::vector<LinkId> with_queues;  // all that have ever had one
  LargeVector<PacketId> last_queued;
  LargeVector<Packet> packets;
  LargeVector<RouteStep> steps;
  Count hops = 0, pauses = 0;
  LinkId overflowed = no_link;
};

}  // namespace fabricheck
