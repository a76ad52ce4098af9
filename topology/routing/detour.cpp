#include "topology/routing/detour.hpp"

#include "common/partition.hpp"
#include "common/random.hpp"
#include "topology/family.hpp"
#include "topology/routing/shortest_paths.hpp"

namespace fabricheck {

Intermediates::Intermediates(const Network& network) : fabric_(network.fabric), groups_(fabric_.groups_per_plane()) {
  if (are_groups()) return;
  Partition pieces(fabric_.switches().size());
  for (const LinkId link : fabric_.network_links()) {
    if (network.capacity(link) > 0 && fabric_.link_class(link).tier != Tier::endpoint)
      pieces.join(fabric_.switch_index(fabric_.source(link)), fabric_.switch_index(fabric_.target(link)));
  }
  by_piece_.resize(fabric_.switches().size());
  for (const VertexId vertex : fabric_.switches()) {
    const std::uint32_t piece = piece_of_.emplace_back(pieces.find(fabric_.switch_index(vertex)));
    for (const LinkId link : fabric_.links(vertex)) {
      if (!fabric_.is_endpoint(fabric_.target(link))) continue;
      by_piece_[piece].push_back(EndpointId{index(fabric_.target(link))});
      break;
    }
  }
}

std::uint32_t Intermediates::count(VertexId from, VertexId to) const {
  if (are_groups()) return fabric_.vertex(from).group == fabric_.vertex(to).group ? 0 : groups_ - 2;
  return from == to || &joined_to(from) != &joined_to(to) ? 0 : narrow(joined_to(from).size());
}

Position Intermediates::by_group(VertexId from, VertexId to, std::uint32_t number) const {
  const std::uint32_t first = fabric_.vertex(from).group;
  const std::uint32_t last = fabric_.vertex(to).group;
  std::uint32_t third = first - first % groups_ + number;
  if (third >= std::min(first, last)) ++third;
  if (third >= std::max(first, last)) ++third;
  return {from, no_link, third};
}

DetourPolicy::DetourPolicy(const Network& network, const RoutingSpec& spec)
    : intermediates_(network), seed_(stream_seed(spec.seed, Stream::routing)) {}

bool DetourPolicy::can_arrive(RouteState& route) {
  const RouteHeader header = detour(route);
  return header.via != EndpointId{none} || route.can_arrive(header.position);
}

NextHop DetourPolicy::select(RouteState& route, RouteHeader& header, const Congestion& /*congestion*/) {
  if (header.via == EndpointId{none}) return route.deterministic_hop(header.position);
  route.aim_at(header.via);
  NextHop hop{no_link, header.position};
  if (route.has_arrived(header.position)) {
    header.via = EndpointId{none};
  } else {
    hop = route.deterministic_hop(header.position);
  }
  route.aim_at(route.flow().destination);
  return hop;
}

RouteHeader DetourPolicy::detour(RouteState& route) const {
  const std::uint64_t drawn = hash_with(hash_with(seed_, index(route.flow().from)), index(route.flow().to)) >> 1U;
  const bool is_sure = !route.network().may_lack_paths;
  const std::uint32_t count = intermediates_.count(route.start().at, route.destination().last_switch);
  for (std::uint32_t tries = 0; tries < count; ++tries) {
    const std::uint32_t number = narrow((drawn + tries) % count);
    if (intermediates_.are_groups()) {
      const Position position = intermediates_.by_group(route.start().at, route.destination().last_switch, number);
      if (is_sure || route.can_arrive(position)) return {position};
      continue;
    }
    const EndpointId via = intermediates_.joined_to(route.start().at)[number];
    route.aim_at(via);
    const bool is_reached = is_sure || route.can_arrive(route.start());
    route.aim_at(route.flow().destination);
    if (is_sure || (is_reached && route.can_arrive({route.network().fabric.switch_of(via)})))
      return {.position = route.start(), .via = via};
  }
  return {route.start()};
}

DetourSpread::DetourSpread(const Network& network, const RoutingSpec& /*spec*/)
    : spreader(network),
      network_(network),
      intermediates_(network),
      paths_(network.spec.family->paths(network.spec, network.fabric)),
      half_(network) {}

bool DetourSpread::can_arrive(RouteState& route) {
  return route.can_arrive(route.start()) || (intermediates_.are_groups() && !live_thirds(route).empty());
}

void DetourSpread::extend(RouteState& route, const Congestion& /*congestion*/, Path& path) {
  detours(route).append_to(path, network_);
}

std::vector<Position> DetourSpread::live_thirds(RouteState& route) const {
  std::vector<Position> starts;
  for (std::uint32_t number = 0; number < intermediates_.count(route.start().at, route.destination().last_switch);
       ++number) {
    const Position start = intermediates_.by_group(route.start().at, route.destination().last_switch, number);
    if (!network_.may_lack_paths || route.can_arrive(start)) starts.push_back(start);
  }
  return starts;
}

double DetourSpread::add_minimal(VertexId from, EndpointId to, double share) {
  half_.begin(*paths_, {.destination = to});
  if (network_.may_lack_paths && !half_.can_arrive({from})) {
    if (!live_paths_)
      live_paths_ = std::make_unique<ShortestPaths>(network_.fabric, ShortestPaths::Turns::any, network_.capacities);
    half_.begin(*live_paths_, {.destination = to});
  }
  return spreader.add(half_, std::array{Position{from}}, share, Spreader::Split::in_order);
}

const Spread& DetourSpread::minimal(RouteState& route) {
  return minimal_.at(route.start().at, route.destination().last_switch,
                     [&] { return spreader.take(add_minimal(route.start().at, route.destination().endpoint, 1)); });
}

const Spread& DetourSpread::detours(RouteState& route) {
  return detours_.at(route.start().at, route.destination().last_switch, [&] {
    if (!intermediates_.are_groups() && intermediates_.count(route.start().at, route.destination().last_switch) > 0)
      return by_switches(route);
    const std::vector<Position> starts = live_thirds(route);
    if (starts.empty()) return spreader.take(add_minimal(route.start().at, route.destination().endpoint, 1));
    return spreader.take(spreader.add(route, starts, 1 / real(starts.size()), Spreader::Split::in_order));
  });
}

// The first halves do not depend on the destination, nor the second on the source.
Spread DetourSpread::by_switches(RouteState& route) {
  const VertexId from = route.start().at;
  const Destination& to = route.destination();
  const std::vector<EndpointId>& all = intermediates_.joined_to(from);
  const auto halves = [&](bool are_first) {
    std::vector<double> latencies;
    latencies.reserve(all.size());
    for (const EndpointId via : all)
      latencies.push_back(add_minimal(are_first ? from : network_.fabric.switch_of(via), are_first ? via : to.endpoint,
                                      1 / real(all.size())));
    return Halves{spreader.take(0), latencies};
  };
  const Halves& first = first_halves_.at(from, from, [&] { return halves(true); });
  const Halves& second = second_halves_.at(to.last_switch, to.last_switch, [&] { return halves(false); });
  double longest = 0;
  for (std::size_t i = 0; i < all.size(); ++i) longest = std::max(longest, first.latencies[i] + second.latencies[i]);
  spreader.add(first, 1);
  spreader.add(second, 1);
  return spreader.take(longest);
}

}  // namespace fabricheck
