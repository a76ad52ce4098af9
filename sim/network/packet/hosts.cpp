#include "sim/network/packet/hosts.hpp"

namespace fabricheck {

// A flow without bytes is one packet without a payload.
std::uint32_t Hosts::open(const PacketFlow& wanted) {
  if (free_flows_.empty()) {
    free_flows_.push_back(narrow(flows_.size()));
    flows_.emplace_back();
  }
  const std::uint32_t number = free_flows_.back();
  free_flows_.pop_back();
  Flow& flow = flows_[number];
  const Bytes mtu = links_.spec.mtu;
  flow.to_make = flow.at_sender = flow.to_arrive = std::max<Count>(1, ceil_div(wanted.bytes, mtu));
  flow.last_packet = static_cast<std::int32_t>(wanted.bytes - (flow.to_make - 1) * mtu + header_);
  flow.missing = wanted.bytes;
  flow.due = wanted.start;
  flow.end = events_.now() + wanted.duration;
  flow.latency = wanted.latency;
  flow.gap = static_cast<double>(std::max<Picoseconds>(0, wanted.duration - wanted.latency)) / real(flow.to_make);
  flow.is_own = wanted.is_own;
  flow.connection = none;
  if (dcqcn_ != nullptr && wanted.source != EndpointId{none})
    flow.connection =
        dcqcn_->open(wanted.source, wanted.destination, links_.kind_of(Fabric::uplink(wanted.source)).speed);
  flow.is_paced = flow.gap > 0 || flow.connection != none;
  set_route(flow, wanted.route, wanted.destination);
  set_window(flow, wanted.route);
  flow.is_waiting = true;
  events_.push(flow.due, PacketEvent::flow_due, number);
  return number;
}

void Hosts::close(std::uint32_t flow) {
  has_lost_bytes_ = has_lost_bytes_ || flows_[flow].missing != 0;
  if (flows_[flow].connection != none) dcqcn_->close(flows_[flow].connection);
  free_flows_.push_back(flow);
}

void Hosts::set_route(Flow& flow, std::span<const LinkId> route, EndpointId destination) {
  flow.steps = narrow(route.size());
  if (flow.steps > flow.room) {
    flow.room = std::max(flow.steps, flow.room * 3 / 2);
    if (links_.steps.size() + flow.room >= none)
      throw unfinished("the paths of the flows under way are past the limit of 2^32 links");
    flow.first_step = narrow(links_.steps.size());
    links_.steps.resize(links_.steps.size() + flow.room);
  }
  for (std::uint32_t i = 0; i < flow.steps; ++i)
    links_.steps[flow.first_step + i] = {route[i], none, destination, i + 1 == flow.steps};
}

void Hosts::set_window(Flow& flow, std::span<const LinkId> route) const {
  const auto is_scale_up = [this](LinkId link) { return index(link) >= links_.network.fabric.network_links().size(); };
  const double packet = real(links_.spec.full_packet());
  const double in_buffer = real(links_.spec.buffer) / packet;

  // The window ends with the first cable of the network, unless scale-up links follow those.
  std::size_t last = 0;
  double latency = 0;
  for (; last + 1 < route.size() && route[last] != no_link && !links_.kind_of(route[last]).has_buffer; ++last)
    latency += static_cast<double>(links_.kind_of(route[last]).latency);
  constexpr double packets_for_a_port = 4;  // of an accelerator whose packets may leave by any
  const Fabric& fabric = links_.network.fabric;
  double window =
      route[last] == no_link ? packets_for_a_port * (fabric.links(fabric.target(route[last - 1])).size() - 1) : 1;
  flow.links_in_window = static_cast<std::uint8_t>(last + 1);
  if (last + 1 < route.size() && is_scale_up(route.back())) {
    constexpr double buffers_on_a_path = 8;
    flow.links_in_window = until_the_end;
    window = buffers_on_a_path * in_buffer;
    latency = static_cast<double>(flow.latency);
  }
  // The spare packets allow for a wait until a packet's tail has come.
  constexpr double spare = 4;
  if (const double ps_per_byte = links_.kind_of(route[0]).ps_per_byte; ps_per_byte > 0 && flow.links_in_window > 1)
    window += spare + latency / ps_per_byte / packet;
  flow.window = static_cast<std::uint32_t>(std::min(window, 0x1p30));
}

// A stream that was held up may catch up by a few packets, since a NIC's other flows always delay it a little.
void Hosts::pace(Flow& flow, std::int32_t bytes) {
  constexpr double burst = 16;
  const Picoseconds now = events_.now();
  flow.due =
      std::max(flow.due, now - rounded(std::min(burst * flow.gap, static_cast<double>(now)))) + rounded(flow.gap);
  if (flow.connection == none) return;
  if (const double gap = dcqcn_->gap_after(flow.connection, bytes, now); gap > 0)
    flow.due = std::max(flow.due, now + picoseconds_of(gap));
}

[[gnu::flatten]] void Hosts::make_packets(std::uint32_t number) {
  Flow& flow = flows_[number];
  while (flow.window > 0 && flow.to_make > 0 && !flow.is_waiting && !has_stopped_) {
    flow.is_waiting = flow.due > events_.now();
    if (flow.is_waiting) return events_.push(flow.due, PacketEvent::flow_due, number);
    if (free_packet_ == none) [[unlikely]] {
      if (links_.packets.size() >= none) throw unfinished("the packets under way are past the limit of 2^32");
      free_packet_ = narrow(links_.packets.size());
      links_.packets.emplace_back();
    }
    const PacketId id = std::exchange(free_packet_, links_.packets[free_packet_].next);
    const auto bytes = --flow.to_make == 0 ? flow.last_packet : static_cast<std::int32_t>(links_.spec.full_packet());
    links_.packets[id] = {
        .flow = number, .step = flow.first_step, .bytes = bytes, .links_in_window = flow.links_in_window};
    --flow.window;
    ++under_way_;
    if (flow.is_paced) pace(flow, bytes);
    switches.inject(id);
  }
}

}  // namespace fabricheck
