// Cuts flows into packets, and sees them arrive.
//
// A flow has a window of packets that have not yet reached a buffer that can fill. At a NIC that is its one next
// packet. Scale-up links and the inside of an accelerator have endless buffers, so there it is as many as keep the
// links busy. Memory therefore never grows with the size of a message.
#pragma once

#include "sim/network/packet/switches.hpp"

namespace fabricheck {

struct PacketFlow {
  std::span<const LinkId> route;  // with `no_link` where the switches choose
  EndpointId source{none}, destination{none};
  Bytes bytes = 0;
  Picoseconds start = 0, latency = 0;
  Picoseconds duration = 0;  // of a stream, which is paced so as to end then and no sooner
  bool is_own = false;       // and not a neighbour's
};

class Hosts {
 public:
  // `on_departure` hears when a flow's last packet has begun to leave. A `flow_end` event follows when it has arrived.
  Hosts(Links& links, PacketEvents& events, PacketRouter* router, Dcqcn* dcqcn,
        std::function<void(std::uint32_t flow)> on_departure)
      : switches(links, events, router, dcqcn, *this),
        links_(links),
        events_(events),
        dcqcn_(dcqcn),
        on_departure_(std::move(on_departure)) {}

  // Gives the flow's number, which is used again after `close`.
  std::uint32_t open(const PacketFlow& wanted);
  void close(std::uint32_t flow);

  // No packet is made after this.
  void stop() { has_stopped_ = true; }

  [[nodiscard]] bool is_own(const Packet& packet) const { return flows_[packet.flow].is_own; }
  [[nodiscard]] std::span<const RouteStep> route_of(std::uint32_t flow) const {
    return {&links_.steps[flows_[flow].first_step], flows_[flow].steps};
  }
  [[nodiscard]] Count packets_under_way() const { return under_way_; }
  [[nodiscard]] Bytes own_bytes() const { return own_bytes_; }  // that have begun their last link
  [[nodiscard]] bool has_lost_bytes() const { return has_lost_bytes_; }

  void wake(std::uint32_t flow) {
    flows_[flow].is_waiting = false;
    make_packets(flow);
  }

  void open_window(std::uint32_t flow) {
    ++flows_[flow].window;
    make_packets(flow);
  }

  void on_first_link(std::uint32_t flow) {
    if (--flows_[flow].at_sender == 0) [[unlikely]]
      on_departure_(flow);
  }

  // Only the last packet of a flow needs an event for its arrival.
  void on_last_link(PacketId id, Picoseconds arrival) {
    Packet& packet = links_.packets[id];
    Flow& flow = flows_[packet.flow];
    const Bytes payload = static_cast<Bytes>(packet.bytes) - header_;
    flow.missing -= payload;
    own_bytes_ += flow.is_own ? payload : 0;
    flow.end = std::max(flow.end, arrival);
    if (packet.is_marked && dcqcn_->notifies(flow.connection, arrival)) [[unlikely]]
      events_.push(arrival + flow.latency, PacketEvent::notification, flow.connection);
    if (--flow.to_arrive == 0) [[unlikely]]
      events_.push(flow.end, PacketEvent::flow_end, packet.flow);
    packet.next = std::exchange(free_packet_, id);
    --under_way_;
  }

  Switches<Hosts> switches;

 private:
  struct alignas(64) Flow {
    Count to_make = 0, at_sender = 0, to_arrive = 0;  // packets
    Picoseconds due = 0, end = 0;                     // of its next packet, and of itself so far
    Bytes missing = 0;
    std::uint32_t first_step = 0, window = 0;
    std::uint8_t links_in_window = 0;
    bool is_waiting = false, is_paced = false, is_own = false;

    std::int32_t last_packet = 0;  // its bytes
    ConnectionId connection = none;
    std::uint32_t steps = 0, room = 0;
    Picoseconds latency = 0;
    double gap = 0;  // between a stream's packets
  };

  void set_route(Flow& flow, std::span<const LinkId> route, EndpointId destination);
  void set_window(Flow& flow, std::span<const LinkId> route) const;
  void pace(Flow& flow, std::int32_t bytes);
  void make_packets(std::uint32_t number);

  Links& links_;
  PacketEvents& events_;
  Dcqcn* dcqcn_;
  std::function<void(std::uint32_t)> on_departure_;
  Bytes header_ = links_.spec.header;
  LargeVector<Flow> flows_;
  std::vector<std::uint32_t> free_flows_;
  PacketId free_packet_ = none;
  Count under_way_ = 0, own_bytes_ = 0;
  bool has_stopped_ = false, has_lost_bytes_ = false;
};

}  // namespace fabricheck
