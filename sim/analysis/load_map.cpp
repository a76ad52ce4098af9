#include "sim/analysis/load_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/partition.hpp"

namespace fabricheck {
namespace {

constexpr Count max_in_tier = 36;
constexpr Count max_unfolded_switches = 72;

// No node mixes planes, if there is room for that and the switches are numbered plane by plane.
Count planes_kept_apart(const Fabric& fabric) {
  return fabric.traits().is_designed && fabric.planes() <= max_in_tier ? fabric.planes() : 1;
}

bool has_groups(const Fabric& fabric) {
  bool is_global = false;
  for (const LinkId link : fabric.network_links())
    is_global |= fabric.link_class(link).tier->span == CableSpan::between_groups;
  return is_global || fabric.group_count() > 0;
}

// The switches that hang together without global cables, in order of their first.
std::vector<std::vector<VertexId>> groups_of(const Fabric& fabric) {
  Partition sets(fabric.network_vertices().size());
  for (const LinkId link : fabric.network_links()) {
    if (fabric.link_class(link).tier->span != CableSpan::between_groups)
      sets.join(index(fabric.source(link)), index(fabric.target(link)));
  }
  std::vector<std::vector<VertexId>> groups;
  std::map<std::uint32_t, std::size_t> numbers;
  for (const VertexId vertex : fabric.switches()) {
    const auto [found, is_new] = numbers.try_emplace(sets.find(index(vertex)), groups.size());
    (is_new ? groups.emplace_back() : groups[found->second]).push_back(vertex);
  }
  return groups;
}

// How many neighbours in number fold into one node: all of a pod, or of several, where that can be seen.
Count run_length(Count count, Count pod, Count most_nodes) {
  if (count <= most_nodes) return 1;
  return pod > 1 ? pod * ceil_div(ceil_div(count, pod), most_nodes) : ceil_div(count, most_nodes);
}

// A fabric that has neither tiers nor groups is drawn by the slices of its last dimension, or by runs of switches.
std::vector<std::vector<VertexId>> slices_of(const Fabric& fabric) {
  const Grid& grid = fabric.traits().grid;
  const Count in_plane = fabric.switches().size() / planes_kept_apart(fabric);
  const Count size = grid.dimensions() > 1
                         ? grid.stride(grid.dimensions() - 1)
                         : (in_plane <= max_unfolded_switches ? in_plane : ceil_div(in_plane, max_in_tier));
  std::vector<std::vector<VertexId>> slices;
  for (const VertexId vertex : fabric.switches())
    (fabric.switch_index(vertex) % in_plane % size == 0 ? slices.emplace_back() : slices.back()).push_back(vertex);
  return slices;
}

}  // namespace

template <class Visit>
void LoadMap::for_each_cable(const Fabric& fabric, Visit visit) const {
  for (const VertexId vertex : fabric.switches()) {
    const std::uint32_t self = fabric.switch_index(vertex);
    for (const LinkId link : fabric.links(vertex)) {
      if (!fabric.names_cable(fabric.reverse(link))) continue;
      const VertexId other = fabric.target(link);
      const std::uint32_t from =
          fabric.is_endpoint(other) ? node_below_switch_[self] : node_of_switch_[fabric.switch_index(other)];
      visit(link, from * nodes.size() + node_of_switch_[self]);
    }
  }
}

LoadMap::LoadMap(const Network& network) : fabric_(network.fabric), node_of_switch_(network.fabric.switches().size()) {
  const Fabric& fabric = network.fabric;
  if (has_groups(fabric) || !fabric.is_tree()) {
    fold_groups(fabric);
    name_nodes(fabric);
    node_below_switch_ = node_of_switch_;
  } else {
    fold_tiers(fabric);
    name_nodes(fabric);
    add_endpoints(fabric);
  }
  std::vector<Edge> pairs(nodes.size() * nodes.size());
  for_each_cable(fabric, [&](LinkId link, std::size_t pair) {
    ++pairs[pair].cables;
    pairs[pair].dead += network.capacity(link) == 0 ? 1U : 0U;
  });
  for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
    if (pairs[pair].cables > 0)
      edges.push_back({narrow(pair / nodes.size()), narrow(pair % nodes.size()), pairs[pair].cables, pairs[pair].dead});
  }
}

void LoadMap::fold_tiers(const Fabric& fabric) {
  std::map<Role, Count> counts;
  std::map<Role, Count> in_first_pod;
  for (const VertexId vertex : fabric.switches()) ++counts[fabric.vertex(vertex).role];
  const bool has_pods = !counts.empty() && counts.rbegin()->first->level > 2;
  // In an evenly wired tree of three tiers a pod is as many leaves as a spine has below it, and as many spines as a
  // leaf has above it.
  for (const VertexId vertex : fabric.switches()) {
    const Vertex& self = fabric.vertex(vertex);
    if (self.ordinal != 0 || self.level > 2 || !has_pods) continue;
    for (const LinkId link : fabric.links(vertex)) {
      const Role other = fabric.vertex(fabric.target(link)).role;
      if (self.role->is_leaf() ? other->is_spine() : other->is_leaf()) ++in_first_pod[other];
    }
  }

  const Count planes = planes_kept_apart(fabric);
  std::map<std::pair<Role, Count>, std::uint32_t> numbers;
  for (const VertexId vertex : fabric.switches()) {
    const auto [role, model, level, group, ordinal] = fabric.vertex(vertex);
    const Count in_plane = counts[role] / planes;
    const Count run = run_length(in_plane, in_first_pod[role], max_in_tier / planes);
    const auto [found, is_new] = numbers.try_emplace({role, ordinal - ordinal % in_plane % run}, narrow(nodes.size()));
    if (is_new) nodes.push_back({"", std::string(name_of(role))});
    node_of_switch_[fabric.switch_index(vertex)] = found->second;
  }
}

void LoadMap::fold_groups(const Fabric& fabric) {
  const std::vector<std::vector<VertexId>> groups = has_groups(fabric) ? groups_of(fabric) : slices_of(fabric);
  const bool is_folded = fabric.switches().size() > max_unfolded_switches;
  const std::size_t planes = planes_kept_apart(fabric);
  const std::size_t in_plane = groups.size() / planes;
  const std::size_t run = is_folded ? run_length(in_plane, 1, max_in_tier / planes) : 1;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::size_t last = std::min(group + run, group - group % in_plane + in_plane) - 1;
    const std::string label = (has_groups(fabric) ? "g" : "") +
                              (last == group ? fmt::format("{}", group) : fmt::format("{}–{}", group, last));
    if (is_folded && group % in_plane % run == 0) nodes.push_back({"", "group", label});
    for (const VertexId vertex : groups[group]) {
      if (!is_folded) nodes.push_back({"", "switch", label});
      node_of_switch_[fabric.switch_index(vertex)] = narrow(nodes.size() - 1);
    }
  }
}

void LoadMap::name_nodes(const Fabric& fabric) {
  std::vector<VertexId> lasts(nodes.size());
  for (const VertexId vertex : fabric.switches()) {
    const std::uint32_t node = node_of_switch_[fabric.switch_index(vertex)];
    if (nodes[node].count++ == 0) nodes[node].name = fabric.name(vertex);
    lasts[node] = vertex;
  }
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].count > 1) nodes[node].name += " to " + fabric.name(lasts[node]);
  }
}

void LoadMap::add_endpoints(const Fabric& fabric) {
  node_below_switch_.resize(node_of_switch_.size());
  std::vector<std::uint32_t> below_node(nodes.size(), none);
  const Count planes = planes_kept_apart(fabric);
  for (Count plane = 0; plane < planes; ++plane) {
    for (Count endpoint = plane; endpoint < fabric.endpoints().size(); endpoint += planes) {
      const std::uint32_t self = fabric.switch_index(fabric.switch_of(EndpointId{narrow(endpoint)}));
      std::uint32_t& below = below_node[node_of_switch_[self]];
      if (below == none) {
        below = narrow(nodes.size());
        nodes.push_back({"endpoints of " + nodes[node_of_switch_[self]].name, "endpoint"});
      }
      ++nodes[node_below_switch_[self] = below].count;
    }
  }
}

std::vector<EdgeLoad> LoadMap::loads(const Network& network, const LinkLoads& links, double time) const {
  std::vector<EdgeLoad> pairs(nodes.size() * nodes.size());
  for_each_cable(network.fabric, [&](LinkId cable, std::size_t pair) {
    for (const LinkId link : {cable, network.fabric.reverse(cable)}) {
      const LinkLoad& own = links[index(link)];
      EdgeLoad& edge = pairs[pair];
      if (own.bytes > 0 && time > 0) edge.load = std::clamp(own.bytes / network.capacity(link) / time, edge.load, 1.0);
      edge.peak_flows = std::max<double>(edge.peak_flows, own.peak_flows);
    }
  });
  std::vector<EdgeLoad> by_edge;
  for (const Edge& edge : edges) by_edge.push_back(pairs[edge.from * nodes.size() + edge.to]);
  return by_edge;
}

std::optional<Count> LoadMap::edge_of(LinkId link) const {
  std::optional<Count> found;
  for_each_cable(fabric_, [&](LinkId cable, std::size_t pair) {
    if (cable != link && fabric_.reverse(cable) != link) return;
    const auto pair_of = [this](const Edge& edge) { return edge.from * nodes.size() + edge.to; };
    found = static_cast<Count>(std::ranges::find(edges, pair, pair_of) - edges.begin());
  });
  return found;
}

}  // namespace fabricheck
