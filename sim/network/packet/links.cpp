#include "sim/network/packet/links.hpp"

#include <fmt/format.h>

#include <map>

namespace fabricheck {
namespace {

// A full packet takes as long as its payload does at the link's capacity. The link inside an accelerator that forwards
// takes no time, and a flow pays its latency before it starts.
LinkKind describe_link(const Network& network, const PacketSpec& spec, LinkId link, const LinkOrder& order) {
  const Fabric& fabric = network.fabric;
  const LinkClass& own = fabric.link_class(link);
  const bool is_in_network = index(link) < fabric.network_links().size();
  LinkKind kind{.order = order,
                .leaves_switch = is_in_network && !fabric.is_endpoint(fabric.source(link)),
                .enters_switch = is_in_network && !fabric.is_endpoint(fabric.target(link)),
                .speed = own.speed.bytes_per_second};
  if (!own.is_built_in || !kind.enters_switch) kind.latency = picoseconds_of(own.latency().seconds);
  if (own.is_built_in || network.capacity(link) == 0) return kind;

  const double packet_seconds = real(spec.mtu) / network.capacity(link);
  if (picoseconds_of(packet_seconds) == 0) {
    throw bad_key("fabric.packets.mtu",
                  fmt::format("a packet would cross {} in less than the clock's picosecond", fabric.name(link)));
  }
  kind.ps_per_byte = packet_seconds * 1e12 / real(spec.full_packet());
  kind.cable = picoseconds_of(own.cable_latency.seconds);
  kind.has_buffer = kind.enters_switch;
  kind.room = static_cast<std::int64_t>(spec.buffer);
  if (spec.flow_control != FlowControl::pfc || !kind.has_buffer) return kind;

  // After the packet that causes a pause come those of a round trip, and one that the sender had begun.
  const double headroom =
      static_cast<double>(kind.latency + kind.cable) / kind.ps_per_byte + 3 * real(spec.full_packet());
  if (real(spec.buffer) + headroom >= Lane::endless) {
    throw bad_key("fabric.packets.flow_control",
                  fmt::format("with PFC's headroom, the buffer of {} is past the limit of 2 GiB", fabric.name(link)));
  }
  kind.room += rounded(headroom);
  return kind;
}

}  // namespace

Links::Links(const Network& of, const PacketSpec& its_spec, const PolicyInfo& policy)
    : network(of),
      spec(its_spec),
      last_lane(static_cast<LaneId>(spec.lanes.value_or(max_lanes) - 1)),
      states(of.capacities.size()),
      inputs(spec.queues == Queueing::input_fifo ? 1 : 0, std::vector<InputFifo>(states.size())),
      tallies(states.size()) {
  const Fabric& fabric = network.fabric;
  const LinkOrders orders(network, policy);
  std::map<std::tuple<std::ptrdiff_t, double, LinkOrder, bool, bool>, std::uint32_t> numbers;
  for (const LinkId link : fabric.links()) {
    const LinkOrder order = orders.of(link);
    const VertexId to = fabric.target(link);
    const auto [found, is_new] =
        numbers.try_emplace({&fabric.link_class(link) - fabric.link_classes().data(), network.capacity(link), order,
                             fabric.is_endpoint(fabric.source(link)), fabric.is_endpoint(to)},
                            narrow(kinds.size()));
    if (is_new) kinds.push_back(describe_link(network, spec, link, order));
    at(link).kind = found->second;
    at(link).input_port = (index(fabric.reverse(link)) - index(fabric.links(to)[0])) % max_radix;
    at(link).lane = empty_lane(link);
  }
}

Lane Links::empty_lane(LinkId link) const {
  const bool has_credits = spec.flow_control == FlowControl::credits && kind_of(link).has_buffer;
  return {has_credits ? static_cast<std::int32_t>(spec.buffer) : Lane::endless};
}

void Links::want_lane(std::uint32_t wanted) {
  lacks_lanes = lacks_lanes || wanted > last_lane;
  while (lanes.size() < std::min<std::uint32_t>(wanted, last_lane)) {
    LargeVector<Lane>& more = lanes.emplace_back(states.size());
    for (const LinkId link : network.fabric.links()) more[index(link)] = empty_lane(link);
    if (!inputs.empty()) inputs.emplace_back(states.size());
  }
}

std::uint32_t Links::add_inputs(LinkId link) {
  const std::size_t first = last_queued.size();
  const std::size_t end = first + network.fabric.links(network.fabric.source(link)).size();
  if (end >= none) throw bad_key("fabric.packets.queues", "the virtual output queues are past the limit of 2^32");
  last_queued.resize(end, none);
  return narrow(first);
}

void Links::note_peak(LinkId link) {
  if (!std::exchange(tallies[index(link)].has_had_queue, true)) with_queues.push_back(link);
  at(link).peak_queue = std::max<Count>(at(link).peak_queue, static_cast<Count>(queue_at(link))) % (Count{1} << 40U);
}

Count Links::payload_of(LinkId link) const {
  return at(link).bytes - (at(link).bytes + tallies[index(link)].missing_bytes) / spec.full_packet() * spec.header;
}

Picoseconds Links::usual_hop() const {
  std::vector<Picoseconds> hops_taken;
  hops_taken.reserve(states.size());
  for (const LinkState& state : states) {
    const LinkKind& kind = kinds[state.kind];
    hops_taken.push_back(kind.latency + rounded(kind.ps_per_byte * real(spec.full_packet())));
  }
  const auto most = hops_taken.begin() + static_cast<std::ptrdiff_t>(hops_taken.size() * 19 / 20);
  std::ranges::nth_element(hops_taken, most);
  return *most;
}

}  // namespace fabricheck
