// Moves packets from link to link: the queues, the turns of inputs and lanes, credits and PFC.
//
// A packet holds its input's buffer until its tail has left. A NIC is an output like any other, whose inputs are its
// flows. All of this is the engine's inner loop, so it is a template of the class that makes and takes the packets.
#pragma once

#include "common/prefetch.hpp"
#include "sim/network/packet/dcqcn.hpp"
#include "sim/network/packet/packet_router.hpp"

namespace fabricheck {

// `Hosts` has `on_first_link(flow)`, `on_last_link(packet id, arrival)` and `open_window(flow)`.
template <class Hosts>
class Switches {
 public:
  // The router and DCQCN are null if there are none.
  Switches(Links& links, PacketEvents& events, PacketRouter* router, Dcqcn* dcqcn, Hosts& hosts)
      : links_(links), events_(events), router_(router), dcqcn_(dcqcn), hosts_(hosts) {}

  // Offers a new packet to the first link of its route.
  void inject(PacketId id) { offer(take_step(links_.packets[id]), id); }

  void arrive(PacketId id) {
    const Packet& packet = links_.packets[id];
    if (links_.kind_of(packet.in).has_buffer) {
      Lane& lane = links_.lane(packet.in, links_.lane_for(packet.lane));
      if ((lane.held += packet.bytes) > buffer_) [[unlikely]]
        fill_buffer(packet, lane);
      if (has_input_fifos_ && waits_at_input(id)) [[unlikely]]
        return;
    }
    forward(id);
  }

  void free_link(LinkId link) {
    links_.at(link).will_wake = false;
    serve(link);
  }

  void free_buffer(LinkId link, LaneId id, std::int32_t bytes) {
    Lane& lane = links_.lane(link, id);
    lane.held -= bytes;
    if (!has_pfc_) return set_credits(link, id, lane.credits + bytes);
    if (!lane.has_sent_pause || lane.held > static_cast<std::int32_t>(links_.spec.resume)) return;
    lane.has_sent_pause = false;
    events_.push(events_.now() + links_.kind_of(link).cable, PacketEvent::resume, index(link), id);
  }

  [[gnu::noinline]] void handle_rare(const PacketEvent& event) {
    const LinkId link{event.id};
    if (event.kind() == PacketEvent::tail_near) return offer(LinkId{links_.packets[event.id].next_turn}, event.id);
    if (event.kind() != PacketEvent::input_free)
      return set_credits(link, event.lane(), event.kind() == PacketEvent::pause ? -1 : Lane::endless);
    InputFifo& fifo = links_.inputs[event.lane()][index(link)];
    fifo.is_busy = fifo.first != none;
    if (fifo.is_busy) forward(std::exchange(fifo.first, links_.packets[fifo.first].next));
  }

  // Each stage fetches what the one before has shown the way to. A route that ignores the load is chosen here already.
  template <int stage>
  void prepare(const PacketEvent& event) {
    if (event.kind() == PacketEvent::arrival) {
      Packet& packet = links_.packets[event.id];
      if (stage == 0) return prefetch_memory(&packet);
      if (stage == 2) return packet.is_routed ? fetch_last_of_input(LinkId{packet.next_turn}, packet) : void();
      prefetch_memory(&links_.at(packet.in));
      if (!routes_early_) return;
      route(event.id);
      prefetch_memory(&links_.at(LinkId{packet.next_turn}));
    } else if (stage == 0) {
      if (event.kind() == PacketEvent::link_free || event.kind() == PacketEvent::buffer_free)
        prefetch_memory(&links_.states[event.id]);
    } else if (event.kind() == PacketEvent::link_free && links_.states[event.id].lane.first != none) {
      const Packet& first = links_.packets[links_.states[event.id].lane.first];
      if (stage == 1) return prefetch_memory(&first);
      if (first.in != no_link) prefetch_memory(&links_.at(first.in));
      fetch_last_of_input(LinkId{event.id}, first);
    }
  }

 private:
  void fetch_last_of_input(LinkId link, const Packet& packet) const {
    if (const std::uint32_t inputs = links_.at(link).lane.inputs; inputs != none)
      prefetch_memory(&links_.last_queued[inputs + packet.input_port]);
  }

  [[gnu::noinline]] void fill_buffer(const Packet& packet, Lane& lane) {
    const LinkKind& kind = links_.kind_of(packet.in);
    if (lane.held > kind.room) links_.overflowed = packet.in;
    if (!has_pfc_ || std::exchange(lane.has_sent_pause, true)) return;
    ++links_.pauses;
    events_.push(events_.now() + kind.cable, PacketEvent::pause, index(packet.in), links_.lane_for(packet.lane));
  }

  [[gnu::noinline]] bool waits_at_input(PacketId id) {
    Packet& packet = links_.packets[id];
    InputFifo& fifo = links_.inputs[links_.lane_for(packet.lane)][index(packet.in)];
    if (!std::exchange(fifo.is_busy, true)) return false;
    packet.next = none;
    (fifo.first == none ? fifo.first : links_.packets[fifo.last].next) = id;
    fifo.last = id;
    return true;
  }

  void set_credits(LinkId link, LaneId id, std::int32_t credits) {
    Lane& lane = links_.lane(link, id);
    lane.credits = credits;
    if (!lane.is_blocked) [[likely]]
      return;
    lane.is_blocked = false;
    give_turn(link, id);
    serve(link);
  }

  LinkId take_step(Packet& packet) {
    const RouteStep& step = links_.steps[packet.step++];
    packet.is_on_last_link = step.is_last;
    return step.link;
  }

  // Until the packet is queued, its `next_turn` holds the link.
  void route(PacketId id) {
    Packet& packet = links_.packets[id];
    LinkId link = no_link;
    if (const RouteStep& step = links_.steps[packet.step]; step.link == no_link) {
      link = router_->choose(id, packet.in, step.destination, !packet.is_choosing);
      packet.is_choosing = link != no_link;
      if (link == no_link) ++packet.step;
    }
    packet.next_turn = index(link == no_link ? take_step(packet) : link);
    packet.is_routed = true;
  }

  void forward(PacketId id) {
    Packet& packet = links_.packets[id];
    if (!packet.is_routed) route(id);
    packet.is_routed = false;
    const LinkId link{packet.next_turn};
    const LinkKind& in = links_.kind_of(packet.in);
    const LinkKind& out = links_.kind_of(link);
    const std::uint32_t lane = next_lane(packet.lane, in.order, out.order);
    if (lane > links_.lanes.size()) [[unlikely]]
      links_.want_lane(lane);
    packet.out_lane = static_cast<LaneId>(std::min<std::uint32_t>(lane, max_lanes));
    if (in.ps_per_byte <= out.ps_per_byte || !cuts_through_) [[likely]]
      return offer(link, id);
    events_.push(events_.now() + rounded(packet.bytes * (in.ps_per_byte - out.ps_per_byte)), PacketEvent::tail_near,
                 id);
  }

  // Where the last packet of this one's input is noted, or null if packets are served as they come.
  PacketId* last_of_input(LinkId link, Lane& lane, const Packet& packet) {
    if (packet.in == no_link || !links_.kind_of(packet.in).enters_switch)
      return &links_.steps[packet.step - 1].last_queued;
    if (!has_voqs_) return nullptr;
    if (lane.inputs == none) [[unlikely]]
      lane.inputs = links_.add_inputs(link);
    return &links_.last_queued[lane.inputs + packet.input_port];
  }

  void give_turn(LinkId link, LaneId id) {
    LinkState& state = links_.at(link);
    links_.lane(link, id).next = no_lane;
    (state.first_turn == no_lane ? state.first_turn : links_.lane(link, state.last_turn).next) = id;
    state.last_turn = id;
  }

  void give_turn(Lane& lane, PacketId id) {
    links_.packets[id].next_turn = none;
    (lane.first == none ? lane.first : links_.packets[lane.last].next_turn) = id;
    lane.last = id;
  }

  void count_own(LinkId link, const Packet& packet, std::int32_t bytes) {
    if (has_forwarders_ && !packet.has_left_sender) links_.tallies[index(link)].own_queue += bytes;
  }

  void offer(LinkId link, PacketId id) {
    LinkState& state = links_.at(link);
    Packet& packet = links_.packets[id];
    const LaneId lane_id = links_.lane_for(packet.out_lane);
    Lane& lane = links_.lane(link, lane_id);
    const bool is_empty = lane.first == none;
    if (is_empty && state.first_turn == no_lane && state.busy_until <= events_.now() && lane.credits >= packet.bytes)
      return transmit(link, lane, id);

    packet.next = none;
    PacketId* const last = last_of_input(link, lane, packet);
    const PacketId before = last == nullptr ? none : std::exchange(*last, id);
    before == none ? give_turn(lane, id) : void(links_.packets[before].next = id);
    if (is_empty) give_turn(link, lane_id);
    count_own(link, packet, packet.bytes);
    if (static_cast<Count>(state.queued += packet.bytes) > state.peak_queue) [[unlikely]]
      links_.note_peak(link);
    if (!state.will_wake) serve(link);
  }

  void wake_when_free(LinkId link, LinkState& state) {
    if (state.will_wake || (state.first_turn == no_lane && state.queued == 0)) return;
    state.will_wake = true;
    events_.push(state.busy_until, PacketEvent::link_free, index(link));
  }

  void serve(LinkId link) {
    LinkState& state = links_.at(link);
    if (state.busy_until > events_.now()) return wake_when_free(link, state);
    while (state.first_turn != no_lane) {
      const LaneId lane_id = state.first_turn;
      Lane& lane = links_.lane(link, lane_id);
      state.first_turn = lane.next;
      const PacketId id = lane.first;
      const Packet& packet = links_.packets[id];
      lane.is_blocked = lane.credits < packet.bytes;
      if (lane.is_blocked) continue;

      lane.first = packet.next_turn;
      if (packet.next != none) {
        give_turn(lane, packet.next);
      } else if (PacketId* const last = last_of_input(link, lane, packet)) {
        *last = none;
      }
      if (lane.first != none) give_turn(link, lane_id);
      state.queued -= packet.bytes;
      count_own(link, packet, -packet.bytes);
      return transmit(link, lane, id);
    }
    if (state.queued > 0 && !std::exchange(state.is_stalled, true))
      links_.tallies[index(link)].stalled -= events_.now();
  }

  // The time of all the link's bytes is rounded, and not that of each packet, so that no error adds up.
  void transmit(LinkId link, Lane& lane, PacketId id) {
    LinkState& state = links_.at(link);
    const LinkKind& kind = links_.kinds[state.kind];
    Packet& packet = links_.packets[id];
    const Picoseconds now = events_.now();
    const auto sent = static_cast<std::int64_t>(state.bytes);
    const Picoseconds end = now + rounded(static_cast<double>(sent + packet.bytes) * kind.ps_per_byte) -
                            rounded(static_cast<double>(sent) * kind.ps_per_byte);
    state.busy_until = end;
    state.bytes += static_cast<Count>(packet.bytes);
    links_.hops += kind.ps_per_byte > 0 ? 1U : 0U;
    if (kind.has_buffer && !has_pfc_) lane.credits -= packet.bytes;
    if (state.is_stalled || packet.bytes != full_packet_ || dcqcn_ != nullptr) tally(link, packet);
    wake_when_free(link, state);

    const std::uint32_t flow = packet.flow;
    if (!packet.has_left_sender) {
      packet.has_left_sender = kind.ps_per_byte > 0 || packet.is_on_last_link;
      if (packet.has_left_sender) hosts_.on_first_link(flow);
    } else if (const LinkKind& in = links_.kind_of(packet.in); in.has_buffer) {
      const LaneId in_lane = links_.lane_for(packet.lane);
      events_.push(has_pfc_ ? end : end + in.cable, PacketEvent::buffer_free, index(packet.in), in_lane, packet.bytes);
      if (has_input_fifos_) events_.push(end, PacketEvent::input_free, index(packet.in), in_lane);
    }
    const bool leaves_window =
        packet.links_in_window > 0 &&
        (packet.links_in_window == until_the_end ? packet.is_on_last_link : --packet.links_in_window == 0);
    if (packet.is_on_last_link) {
      hosts_.on_last_link(id, end + kind.latency);
    } else {
      packet.in = link;
      packet.input_port = state.input_port;
      packet.lane = packet.out_lane;
      events_.push((cuts_through_ ? now : end) + kind.latency, PacketEvent::arrival, id);
    }
    if (leaves_window) hosts_.open_window(flow);
  }

  void tally(LinkId link, Packet& packet) {
    LinkState& state = links_.at(link);
    LinkTally& tally = links_.tallies[index(link)];
    if (std::exchange(state.is_stalled, false)) tally.stalled += events_.now();
    if (packet.bytes != full_packet_) tally.missing_bytes += static_cast<Count>(full_packet_ - packet.bytes);
    const LinkKind& kind = links_.kinds[state.kind];
    if (dcqcn_ == nullptr || !kind.leaves_switch || packet.is_marked ||
        !dcqcn_->marks(links_.queue_at(link), kind.speed))
      return;
    packet.is_marked = true;
    ++tally.marks;
  }

  Links& links_;
  PacketEvents& events_;
  PacketRouter* router_;
  Dcqcn* dcqcn_;
  Hosts& hosts_;
  std::int32_t buffer_ = static_cast<std::int32_t>(links_.spec.buffer);
  std::int32_t full_packet_ = static_cast<std::int32_t>(links_.spec.full_packet());
  bool routes_early_ = router_ == nullptr || !router_->watches_load();
  bool has_forwarders_ = links_.network.fabric.has_forwarders();
  bool has_pfc_ = links_.spec.flow_control == FlowControl::pfc;
  bool has_voqs_ = links_.spec.queues == Queueing::voq;
  bool has_input_fifos_ = links_.spec.queues == Queueing::input_fifo;
  bool cuts_through_ = links_.spec.switching == Switching::cut_through;
};

}  // namespace fabricheck
