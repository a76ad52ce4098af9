#include "sim/network/packet/lanes.hpp"

#include "common/partition.hpp"

namespace fabricheck {

LinkOrders::LinkOrders(const Network& network, const PolicyInfo& policy)
    : network_(network), has_cycles_(policy.per_packet.detours != Detours::off) {
  const Fabric& fabric = network.fabric;
  has_datelines_ = (has_cycles_ || policy.takes_static_routes) && network.spec.coordinates.dimensions() > 0 &&
                   !fabric.traits().balances_routes;
  Partition pieces(fabric.switches().size());
  for (const LinkId link : fabric.network_links()) {
    if (has_cycles_ || !fabric.names_cable(link) || fabric.is_endpoint(fabric.source(link))) continue;
    const std::uint32_t from = fabric.switch_index(fabric.source(link));
    const std::uint32_t to = fabric.switch_index(fabric.target(link));
    has_cycles_ = pieces.find(from) == pieces.find(to);
    pieces.join(from, to);
  }
}

LinkOrder LinkOrders::of(LinkId link) const {
  constexpr std::uint32_t across = 256, down = 1U << 30U;  // with room between them for the ports of a switch
  const Fabric& fabric = network_.fabric;
  const VertexId from = fabric.source(link);
  const VertexId to = fabric.target(link);
  if (!has_cycles_ || index(link) >= fabric.network_links().size() || fabric.is_endpoint(from) ||
      fabric.is_endpoint(to))
    return {};

  const Grid& torus = network_.spec.coordinates;
  if (has_datelines_) {
    std::size_t side = 0;
    const auto coordinate = [&](VertexId vertex) { return torus.coordinate(fabric.switch_index(vertex), side); };
    while (coordinate(from) == coordinate(to)) ++side;
    return {fabric.port(link), true, fabric.traits().is_symmetric && coordinate(to) == 0};
  }
  const Vertex lower = fabric.vertex(from);
  const Vertex upper = fabric.vertex(to);
  if (lower.group != upper.group) return {down + across};
  if (lower.level < upper.level) return {lower.level};
  if (lower.level > upper.level) return {down - lower.level};
  return {across + (lower.group == none ? 0 : fabric.port(link))};  // a group's rows come before its columns
}

}  // namespace fabricheck
