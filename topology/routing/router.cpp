#include "topology/routing/router.hpp"

#include <fmt/format.h>

#include "topology/family.hpp"
#include "topology/routing/shortest_paths.hpp"

namespace fabricheck {

Router::Router(const Network& network, const RoutingSpec& spec, const PolicyInfo& policy)
    : network_(network),
      fabric_(network.fabric),
      connections_(spec.connections),
      max_flows_(fabric_.servers().stripes() * spec.connections),
      keeps_to_rails_(fabric_.traits().isolated_rails || spec.cross_rail == CrossRail::scale_up),
      may_use_relays_(fabric_.has_scale_up() && !spec.cross_rail),
      paths_(network.spec.family->paths(network.spec, fabric_)),
      flows_(network, policy.watches_load ? network.capacities.size() : 0),
      policy_(policy.make(network, spec)),
      route_(network) {}

const Path& Router::route(AcceleratorId from, AcceleratorId to, std::uint32_t flow,
                          std::span<const AcceleratorId> relays) {
  path_.clear();
  if (stays_in_domain(from, to)) {
    cross_scale_up(from, to);
  } else if ((keeps_to_rails_ || has_relays(from, to, relays)) && rail_of(from) != rail_of(to)) {
    cross_rails(from, to, flow);
  } else {
    cross_network(from, from, to, flow);
  }
  hold(path_);
  return path_;
}

// The flow of `from` enters the network at `sender`, which is another accelerator if it has changed rail.
// In a unity build the compiler would stop inlining before it came to this, and to the common policies' `extend`.
[[gnu::flatten]] void Router::cross_network(AcceleratorId from, AcceleratorId sender, AcceleratorId to,
                                            std::uint32_t flow) {
  const std::uint32_t stripe = flow == 0 ? 0 : flow / connections_;
  const Servers& servers = fabric_.servers();
  const FlowIdentity identity{from, to, servers.endpoint_of(sender, stripe), servers.endpoint_of(to, stripe),
                              flow - stripe * connections_};
  if (network_.may_lack_paths) {
    avoid_the_dead(identity, sender, stripe);
  } else {
    route_.begin(*paths_, identity);
  }
  path_.latency += fabric_.nic_latency().seconds;
  path_.ends = {route_.flow().source, route_.flow().destination};
  cross_port(Fabric::uplink(route_.flow().source));
  policy_->extend(route_, flows_, path_);
  cross_port(route_.destination().last_link);
}

// The link inside an accelerator that forwards never limits, so a path lists it only if it would have no other.
void Router::cross_port(LinkId link) {
  if (has_forwarders_ && fabric_.link_class(link).is_built_in && route_.flow().source != route_.flow().destination)
      [[unlikely]] {
    path_.latency += fabric_.link_class(link).latency().seconds;
  } else {
    path_.add(network_, link);
  }
}

// The route takes the family's paths if one is live, and otherwise any.
bool Router::begin_live_route(const FlowIdentity& flow) {
  if (network_.capacity(Fabric::uplink(flow.source)) == 0 || network_.capacity(Fabric::uplink(flow.destination)) == 0)
    return false;
  if (fabric_.has_separate_networks() && fabric_.network_of(flow.source) != fabric_.network_of(flow.destination))
    return false;
  route_.begin(*paths_, flow);
  if (policy_->can_arrive(route_)) return true;
  if (!detours_) detours_ = std::make_unique<ShortestPaths>(fabric_, ShortestPaths::Turns::any, network_.capacities);
  route_.begin(*detours_, flow);
  return route_.can_arrive(route_.start());
}

// A stripe whose ports cannot meet moves to a pair that can: port i to port i if there is one, and otherwise any.
void Router::avoid_the_dead(FlowIdentity flow, AcceleratorId sender, std::uint32_t stripe) {
  if (begin_live_route(flow)) return;
  const std::string ends =
      fabric_.name(VertexId{index(flow.source)}) + " and " + fabric_.name(VertexId{index(flow.destination)});
  const Servers& servers = fabric_.servers();
  for (std::uint32_t shift = 0; shift < servers.stripes(); ++shift) {
    std::vector<FlowIdentity> live;
    for (std::uint32_t port = 0; port < servers.stripes(); ++port) {
      flow.source = servers.endpoint_of(sender, port);
      flow.destination = servers.endpoint_of(flow.to, (port + shift) % servers.stripes());
      if (begin_live_route(flow)) live.push_back(flow);
    }
    if (!live.empty() && begin_live_route(live[stripe % live.size()])) return;
  }
  throw unroutable("no live path joins " + ends);
}

void Router::cross_scale_up(AcceleratorId from, AcceleratorId to) {
  for (const LinkId link : {fabric_.scale_up_link(from), fabric_.reverse(fabric_.scale_up_link(to))}) {
    if (network_.may_lack_paths && network_.capacity(link) == 0)
      throw unroutable("the scale-up link " + fabric_.name(link) + " is dead");
    path_.add(network_, link);
  }
}

// An accelerator of each one's server, both on one rail. That is the rail of `to` unless the other server is not on it,
// and they are of the same local rank if they can be.
std::pair<AcceleratorId, AcceleratorId> Router::relays_between(AcceleratorId from, AcceleratorId to) const {
  const Servers& servers = fabric_.servers();
  const IdRange<AcceleratorId> senders = servers.accelerators(servers.server_of(from));
  const IdRange<AcceleratorId> receivers = servers.accelerators(servers.server_of(to));
  for (std::uint32_t i = 0; i < receivers.size(); ++i) {
    const AcceleratorId receiver = receivers[(servers.local_rank_of(to) + i) % receivers.size()];
    if (rail_of(receiver) == rail_of(from)) return {from, receiver};
    for (std::uint32_t j = 0; j < senders.size(); ++j) {
      const AcceleratorId sender = senders[(servers.local_rank_of(receiver) + j) % senders.size()];
      if (rail_of(sender) == rail_of(receiver)) return {sender, receiver};
    }
  }
  throw unroutable(fmt::format("no rail joins {} and {}", fabric_.name(servers.server_of(from)),
                               fabric_.name(servers.server_of(to))));
}

bool Router::has_relays(AcceleratorId from, AcceleratorId to, std::span<const AcceleratorId> relays) const {
  if (relays.empty() || !may_use_relays_) return false;
  const auto [sender, receiver] = relays_between(from, to);
  return std::ranges::binary_search(relays, sender) && std::ranges::binary_search(relays, receiver);
}

// A flow changes rail over the scale-up links.
void Router::cross_rails(AcceleratorId from, AcceleratorId to, std::uint32_t flow) {
  const auto server_name = [this](AcceleratorId id) { return fabric_.name(fabric_.servers().server_of(id)); };
  const auto [sender, receiver] = relays_between(from, to);
  if (!fabric_.has_scale_up()) {
    throw bad_fit("fabric",
                  fmt::format("{} on rail {} must reach {} on rail {}, but the rails are isolated and the "
                              "servers have no scale-up links; add fabric.scale_up{}",
                              server_name(from), rail_of(from), server_name(to), rail_of(to),
                              fabric_.traits().rails ? ", or use spines: shared with two or more tiers" : ""));
  }
  if (sender != from) cross_scale_up(from, sender);
  cross_network(from, sender, receiver, flow);
  if (receiver != to) cross_scale_up(receiver, to);
}

}  // namespace fabricheck
