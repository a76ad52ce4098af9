#include "sim/bound/graph.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "common/partition.hpp"
#include "common/text.hpp"

namespace fabricheck {

// Calls visit(link, from, to) with the vertices at its ends. Each scale-up link is followed by its reverse.
template <class Visit>
void CapacityGraph::for_each_link(Visit visit) const {
  const Fabric& own = fabric();
  for (const LinkId link : own.network_links())
    visit(link, vertices_[part_of(own.source(link))], vertices_[part_of(own.target(link))]);
  for (const AcceleratorId id : IdRange<AcceleratorId>(0, own.has_scale_up() ? own.servers().accelerator_count() : 0)) {
    const std::uint32_t domain = vertices_[part_of(own.servers().domain_of(id))];
    visit(own.scale_up_link(id), vertex_of(id), domain);
    visit(own.reverse(own.scale_up_link(id)), domain, vertex_of(id));
  }
}

CapacityGraph::CapacityGraph(const Network& network, bool ignores_faults) : network_(&network) {
  const Servers& servers = fabric().servers();
  vertices_.resize(part_of(DomainId{fabric().has_scale_up() ? servers.domain_count() : 0}));
  std::iota(vertices_.begin(), vertices_.end(), 0U);
  const auto capacity = [&](LinkId link) {
    return ignores_faults ? fabric().link_class(link).capacity.bytes_per_second : network.capacity(link);
  };
  std::vector<Edge> edges;
  Pairs merges;
  for_each_link([&](LinkId link, std::uint32_t from, std::uint32_t to) {
    if (capacity(link) == 0) return;
    fabric().link_class(link).is_built_in ? void(merges.emplace_back(from, to))
                                          : edges.push_back({from, to, capacity(link)});
  });
  for (const AcceleratorId id : IdRange<AcceleratorId>(0, servers.accelerator_count())) {
    for (std::uint32_t stripe = 0; stripe < servers.stripes(); ++stripe) {
      const EndpointId endpoint = servers.endpoint_of(id, stripe);
      const std::uint32_t port = part_of(VertexId{index(endpoint)});
      const double shared = capacity(Fabric::uplink(endpoint));
      if (servers.accelerators_per_port() == 1) {
        merges.emplace_back(index(id), port);
      } else if (shared > 0) {
        edges.insert(edges.end(), {{index(id), port, shared}, {port, index(id), shared}});
      }
    }
  }
  set_arcs(std::move(edges), merges);
}

// The edges and the merges go by the present numbers of the vertices.
void CapacityGraph::set_arcs(std::vector<Edge> edges, const Pairs& merges) {
  const std::uint32_t before = std::ranges::max(vertices_) + 1;
  Partition sets(before);
  for (const auto& [a, b] : merges) sets.join(a, b);
  std::vector<std::uint32_t> numbers(before, none);
  std::uint32_t count = 0;
  for (std::uint32_t& vertex : vertices_) {
    std::uint32_t& number = numbers[sets.find(vertex)];
    vertex = number == none ? number = count++ : number;
  }
  for (Edge& edge : edges) edge = {numbers[sets.find(edge.from)], numbers[sets.find(edge.to)], edge.capacity};
  std::erase_if(edges, [](const Edge& edge) { return edge.from == edge.to; });

  // Two stable counting sorts put the edges in the order of their ends.
  std::vector<Edge> sorted(edges.size());
  for (const auto end : {&Edge::to, &Edge::from}) {
    std::vector<std::uint32_t> places(count + 1);
    for (const Edge& edge : edges) ++places[edge.*end + 1];
    std::partial_sum(places.begin(), places.end(), places.begin());
    for (const Edge& edge : edges) sorted[places[edge.*end]++] = edge;
    edges.swap(sorted);
  }
  first_arcs_.assign(count + 1, 0);
  for (const Edge& edge : edges) {
    if (!heads.empty() && tails.back() == edge.from && heads.back() == edge.to) {
      capacities.back() += edge.capacity;
      continue;
    }
    tails.push_back(edge.from);
    heads.push_back(edge.to);
    capacities.push_back(edge.capacity);
    ++first_arcs_[edge.from + 1];
  }
  std::partial_sum(first_arcs_.begin(), first_arcs_.end(), first_arcs_.begin());
  std::vector<std::uint32_t> next = first_arcs_;
  for (std::uint32_t arc = 0; arc < arc_count(); ++arc) {
    const std::uint32_t reverse = reverses.emplace_back(next[heads[arc]]++);
    FABRICHECK_ASSERT(heads[reverse] == tails[arc]);
    capacities[arc] = std::max(capacities[arc], capacities[reverse]);
  }
}

CapacityGraph CapacityGraph::merged(const Pairs& vertices) const {
  std::vector<Edge> edges;
  edges.reserve(arc_count());
  for (std::uint32_t arc = 0; arc < arc_count(); ++arc) edges.push_back({tails[arc], heads[arc], capacities[arc]});
  CapacityGraph other(network_, vertices_);
  other.set_arcs(std::move(edges), vertices);
  return other;
}

CapacityGraph CapacityGraph::with_whole_servers() const {
  const Servers& servers = fabric().servers();
  Pairs merges;
  for (const AcceleratorId id : IdRange<AcceleratorId>(0, servers.accelerator_count()))
    merges.emplace_back(vertex_of(servers.accelerators(servers.server_of(id))[0]), vertex_of(id));
  return merged(merges);
}

CapacityGraph CapacityGraph::with_whole_domains() const {
  const Servers& servers = fabric().servers();
  Pairs merges;
  for (const AcceleratorId id : IdRange<AcceleratorId>(0, fabric().has_scale_up() ? servers.accelerator_count() : 0))
    merges.emplace_back(vertices_[part_of(servers.domain_of(id))], vertex_of(id));
  return merged(merges);
}

CapacityGraph CapacityGraph::with_one_switch() const {
  Pairs merges;
  for (const VertexId vertex : fabric().switches()) {
    if (fabric().vertex(vertex).role == Role::built_in) continue;
    const std::uint32_t own = vertices_[part_of(vertex)];
    merges.emplace_back(merges.empty() ? own : merges[0].first, own);
  }
  return merged(merges);
}

CapacityGraph CapacityGraph::without_leaves() const {
  Pairs merges;
  for (std::uint32_t vertex = 0; vertex < size(); ++vertex) {
    if (arcs(vertex).size() == 1) merges.emplace_back(heads[first_arc(vertex)], vertex);
  }
  return merged(merges);
}

double CapacityGraph::capacity_of(std::uint32_t vertex) const {
  return std::accumulate(capacities.begin() + first_arc(vertex), capacities.begin() + first_arc(vertex + 1), 0.0);
}

std::string CapacityGraph::name_side(const std::vector<bool>& is_inside, bool has_scale_up_links) const {
  const Fabric& own = fabric();
  const Servers& servers = own.servers();
  std::vector<VertexId> switches;
  for (const VertexId vertex : own.switches()) {
    if (is_inside[vertices_[part_of(vertex)]]) switches.push_back(vertex);
  }
  const auto and_more = [](const std::string& first, std::size_t count, std::string_view one, std::string_view many) {
    return count == 1 ? first : fmt::format("{} and {}", first, counted(count - 1, one, many));
  };
  if (switches.empty()) {
    std::vector<AcceleratorId> inside;
    for (const AcceleratorId id : IdRange<AcceleratorId>(0, servers.accelerator_count())) {
      if (is_inside[vertex_of(id)]) inside.push_back(id);
    }
    if (inside.empty()) return "a port";
    const std::string server = own.name(servers.server_of(inside[0]));
    const std::size_t in_server = servers.accelerators(servers.server_of(inside[0])).size();
    if (has_scale_up_links || inside.size() < in_server) {
      const std::string first = fmt::format("accelerator {} of {}", servers.local_rank_of(inside[0]), server);
      return "the links of " + and_more(first, inside.size(), "other", "others");
    }
    return "the ports of " + and_more(server, inside.size() / in_server, "other server", "other servers");
  }
  const Vertex first = own.vertex(switches[0]);
  if (switches.size() == 1)
    return fmt::format("the {} of {}", own.is_tree() ? "uplinks" : "cables", own.name(switches[0]));
  bool is_a_group = first.group != none;
  for (const VertexId vertex : own.switches())
    is_a_group = is_a_group && is_inside[vertices_[part_of(vertex)]] == (own.vertex(vertex).group == first.group);
  if (is_a_group) return fmt::format("the global cables of group g{}", first.group);
  return "the cables that leave " + and_more(own.name(switches[0]), switches.size(), "other", "others");
}

// Of the two sides it names the smaller.
std::string CapacityGraph::describe_cut(std::span<const std::uint32_t> side) const {
  std::vector<bool> is_inside(size());
  for (const std::uint32_t vertex : side) is_inside[vertex] = true;
  const auto parts = std::ranges::count_if(vertices_, [&is_inside](std::uint32_t vertex) { return is_inside[vertex]; });
  if (2 * parts > std::ssize(vertices_)) is_inside.flip();
  double capacity = 0;
  for (std::uint32_t arc = 0; arc < arc_count(); ++arc)
    capacity += is_inside[tails[arc]] && !is_inside[heads[arc]] ? capacities[arc] : 0;
  bool has_scale_up_links = false;
  for_each_link([&](LinkId link, std::uint32_t from, std::uint32_t to) {
    has_scale_up_links |= is_inside[from] != is_inside[to] && fabric().link_class(link).tier == Tier::scale_up;
  });
  return fmt::format("{} ({})", name_side(is_inside, has_scale_up_links), format_bytes_per_second(capacity));
}

std::string CapacityGraph::heaviest_tier(std::span<const double> weights) const {
  std::map<std::string, double> sums;
  for_each_link([&](LinkId link, std::uint32_t from, std::uint32_t to) {
    const auto last = heads.begin() + first_arc(from + 1);
    const auto arc = std::lower_bound(heads.begin() + first_arc(from), last, to);
    if (arc == last || *arc != to) return;
    sums[std::string(name_of(fabric().link_class(link).tier))] +=
        weights[static_cast<std::size_t>(arc - heads.begin())] * network_->capacity(link);
  });
  return std::ranges::max_element(sums, {}, [](const auto& sum) { return sum.second; })->first;
}

}  // namespace fabricheck
