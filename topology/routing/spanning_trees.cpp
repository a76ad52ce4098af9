#include "topology/routing/spanning_trees.hpp"

#include <fmt/format.h>

#include <tuple>

#include "topology/breadth_first.hpp"

namespace fabricheck {

SpanningTrees::SpanningTrees(const Network& network)
    : network_(network),
      fabric_(network.fabric),
      trees_on_link_(fabric_.network_links().size()),
      trees_on_switch_(fabric_.switches().size()) {}

// A stripe whose ports cannot all meet moves to the next that can.
Path SpanningTrees::add(std::span<const AcceleratorId> members, std::uint32_t stripe) {
  const Servers& servers = fabric_.servers();
  for (std::uint32_t shift = 0; shift < servers.stripes(); ++shift) {
    std::vector<EndpointId> ports;
    for (const AcceleratorId member : members) {
      if (const std::optional<EndpointId> port = live_port(member, stripe + shift)) ports.push_back(*port);
    }
    if (ports.size() < members.size()) continue;
    if (const std::optional<Distances> hops = hops_from_root(ports)) return join(ports, *hops);
  }
  const auto port_of = [&](AcceleratorId member) { return servers.endpoint_of(member, stripe); };
  const auto rail_of = [&](AcceleratorId member) { return fabric_.network_of(port_of(member)); };
  const auto is_apart = [&](AcceleratorId member) { return rail_of(member) != rail_of(members[0]); };
  if (fabric_.traits().isolated_rails && std::ranges::any_of(members, is_apart)) {
    throw bad_fit("fabric.spines",
                  "in-network needs a tree of switches over ranks of different rails, and these rails are isolated; "
                  "use shared spines, or fabric.scale_up with whole servers");
  }
  const Distances hops = hops_from({fabric_.switch_of(port_of(members[0]))});
  const auto is_cut_off = [&](AcceleratorId member) {
    return !is_live(Fabric::uplink(port_of(member))) ||
           hops[fabric_.switch_index(fabric_.switch_of(port_of(member)))] == none;
  };
  const auto other = std::find_if(members.begin() + 1, members.end() - 1, is_cut_off);
  throw unroutable(fmt::format("no live tree of switches joins {} and {}",
                               fabric_.name(VertexId{index(port_of(members[0]))}),
                               fabric_.name(VertexId{index(port_of(*other))})));
}

bool SpanningTrees::is_live(LinkId link) const {
  return network_.capacity(link) > 0 && network_.capacity(fabric_.reverse(link)) > 0;
}

// Another port of the member may stand in for a dead one, if it is in the same network.
std::optional<EndpointId> SpanningTrees::live_port(AcceleratorId member, std::uint32_t stripe) const {
  const Servers& servers = fabric_.servers();
  const EndpointId wanted = servers.endpoint_of(member, stripe % servers.stripes());
  for (std::uint32_t shift = 0; shift < servers.stripes(); ++shift) {
    const EndpointId port = servers.endpoint_of(member, (stripe + shift) % servers.stripes());
    if (is_live(Fabric::uplink(port)) && fabric_.network_of(port) == fabric_.network_of(wanted)) return port;
  }
  return std::nullopt;
}

SpanningTrees::Distances SpanningTrees::hops_from(const std::vector<VertexId>& switches) const {
  std::vector<std::uint32_t> found;
  found.reserve(fabric_.switches().size());
  for (const VertexId start : switches) found.push_back(fabric_.switch_index(start));
  Distances hops(fabric_.switches().size(), none);
  search_breadth_first(found, hops, [&](std::uint32_t self, auto visit) {
    for (const LinkId link : fabric_.links(fabric_.switches()[self])) {
      const VertexId to = fabric_.target(link);
      if (!fabric_.is_endpoint(to) && hops[fabric_.switch_index(to)] == none && is_live(link))
        visit(fabric_.switch_index(to));
    }
  });
  return hops;
}

// The best link to a switch that is one hop nearer. A switch that the tree already has is best, since that adds least.
LinkId SpanningTrees::step_towards(VertexId from, const Distances& hops, const std::vector<bool>& is_in_tree) const {
  std::tuple best(true, none, none, no_link);
  for (const LinkId link : fabric_.links(from)) {
    if (fabric_.is_endpoint(fabric_.target(link))) continue;
    const std::uint32_t to = fabric_.switch_index(fabric_.target(link));
    if (hops[to] != hops[fabric_.switch_index(from)] - 1 || !is_live(link)) continue;
    best = std::min(best, std::tuple(!is_in_tree[to], trees_on_link_[index(link)], trees_on_switch_[to], link));
  }
  return std::get<LinkId>(best);
}

// A search from every member would take too long. So `furthest` holds each switch's distance to the furthest of the
// members tried so far. A switch with the least is the root if no other member is further; if one is, it is tried next.
std::optional<SpanningTrees::Distances> SpanningTrees::hops_from_root(std::span<const EndpointId> ports) const {
  const std::vector<bool> no_tree(fabric_.switches().size());
  const VertexId first = fabric_.switch_of(ports[0]);
  Distances furthest = hops_from({first});
  while (true) {
    const std::uint32_t least = std::ranges::min(furthest);
    std::vector<VertexId> candidates;
    for (const VertexId candidate : fabric_.switches()) {
      if (furthest[fabric_.switch_index(candidate)] == least) candidates.push_back(candidate);
    }
    const Distances to_candidates = hops_from(candidates);
    VertexId root = first;
    while (to_candidates[fabric_.switch_index(root)] > 0)
      root = fabric_.target(step_towards(root, to_candidates, no_tree));

    Distances hops = hops_from({root});
    const auto distance = [&](EndpointId port) { return hops[fabric_.switch_index(fabric_.switch_of(port))]; };
    const EndpointId outermost = std::ranges::max(ports, {}, distance);
    if (distance(outermost) == none) return std::nullopt;
    if (distance(outermost) == least) return hops;
    std::ranges::transform(furthest, hops_from({fabric_.switch_of(outermost)}), furthest.begin(),
                           [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); });
  }
}

Path SpanningTrees::join(std::span<const EndpointId> ports, const Distances& hops) {
  Path path;
  std::vector<bool> is_in_tree(hops.size());
  std::vector<LinkId> to_parent(hops.size(), no_link);
  const auto add_cable = [&](LinkId up) {
    for (const LinkId link : {up, fabric_.reverse(up)}) {
      path.add(network_, link);
      ++trees_on_link_[index(link)];
    }
  };
  double longest_up = 0;
  double longest_down = 0;
  for (const EndpointId port : ports) {
    add_cable(Fabric::uplink(port));
    double up = 0;
    double down = 0;
    for (LinkId link = Fabric::uplink(port); link != no_link;) {
      up += fabric_.link_class(link).latency().seconds;
      down += fabric_.link_class(fabric_.reverse(link)).latency().seconds;
      const VertexId at = fabric_.target(link);
      const std::uint32_t number = fabric_.switch_index(at);
      if (!is_in_tree[number]) {
        is_in_tree[number] = true;
        ++trees_on_switch_[number];
        if (hops[number] > 0) add_cable(to_parent[number] = step_towards(at, hops, is_in_tree));
      }
      link = to_parent[number];
    }
    longest_up = std::max(longest_up, up);
    longest_down = std::max(longest_down, down);
  }
  path.latency = fabric_.nic_latency().seconds + longest_up + longest_down;

  // Members that share a port each send their own data through it.
  std::vector<LinkId> sorted = path.links;
  std::ranges::sort(sorted);
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    last = std::upper_bound(first, sorted.end(), *first);
    path.rate_bound = std::min(path.rate_bound, network_.capacity(*first) / static_cast<double>(last - first));
  }
  return path;
}

}  // namespace fabricheck
