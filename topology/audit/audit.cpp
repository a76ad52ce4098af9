#include "topology/audit/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "common/text.hpp"
#include "topology/audit/bisection.hpp"

namespace fabricheck {
namespace {

// "leaf 31" for the switch that files call leaf31; any other name as it is.
std::string spoken_name(const Fabric& fabric, VertexId vertex) {
  std::string name = fabric.name(vertex);
  const std::string number = std::to_string(fabric.vertex(vertex).ordinal);
  for (const Role role : fabric.kinds().roles) {
    if (name == fmt::format("{}{}", name_of(role), number)) return fmt::format("{} {}", name_of(role), number);
  }
  return name;
}

void audit_ports(const Fabric& fabric, GraphAudit& audit) {
  std::vector<std::string> overfull;
  std::vector<std::string> mixed;
  for (const VertexId vertex : fabric.switches()) {
    if (fabric.vertex(vertex).role == Role::built_in) continue;
    const IdRange<LinkId> links = fabric.links(vertex);
    const Count radix = fabric.ports_of(vertex);
    const Count highest = links.size() == 0 ? 0 : fabric.port(links[links.size() - 1]);
    if (highest > fabric.last_port_of(vertex))
      overfull.push_back(fmt::format("{} uses port {} but has only {}", spoken_name(fabric, vertex), highest, radix));
    audit.unused_ports += radix - std::min<Count>(radix, links.size());

    std::set<std::uint32_t> rails;
    for (const LinkId link : links) {
      const VertexId other = fabric.target(link);
      if (fabric.traits().rails && fabric.is_endpoint(other))
        rails.insert(fabric.servers().port_of(EndpointId{index(other)}));
    }
    if (rails.size() > 1) mixed.push_back(fmt::format("{} mixes {} rails", spoken_name(fabric, vertex), rails.size()));
  }
  audit.ports_within_radix = overfull.empty();
  audit.rails_unmixed = mixed.empty();
  add_findings(audit.findings, overfull, "switches go beyond their ports");
  add_findings(audit.findings, mixed, "leaves mix rails");
}

// Two servers that have no rail in common, if there are any.
std::optional<std::pair<ServerId, ServerId>> servers_apart(const Fabric& fabric) {
  const Servers& servers = fabric.servers();
  std::vector<std::set<std::uint32_t>> rails(servers.count());
  for (const EndpointId endpoint : IdRange<EndpointId>(0, servers.endpoint_count()))
    rails[index(servers.server_of(endpoint))].insert(fabric.rail_of(endpoint));
  std::map<std::set<std::uint32_t>, ServerId> first_with;
  for (const ServerId server : IdRange<ServerId>(0, servers.count())) {
    const std::set<std::uint32_t>& own = rails[index(server)];
    if (!first_with.emplace(own, server).second) continue;
    for (const auto& [others, other] : first_with) {
      if (std::ranges::find_first_of(own, others) == own.end()) return std::pair(other, server);
    }
  }
  return std::nullopt;
}

void audit_joins(const Fabric& fabric, const SwitchGraph& graph, GraphAudit& audit) {
  const auto island_of = [&](VertexId endpoint) {
    return graph.island[fabric.switch_index(fabric.switch_of(EndpointId{index(endpoint)}))];
  };
  const auto report = [&](auto one, auto other) {
    audit.all_pairs_joined = false;
    audit.findings.push_back(fmt::format("no path joins {} and {}", fabric.name(one), fabric.name(other)));
  };
  const bool isolated = fabric.traits().isolated_rails;
  std::map<std::uint32_t, VertexId> first_in_network;
  for (const VertexId endpoint : fabric.endpoints()) {
    const std::uint32_t network = fabric.network_of(EndpointId{index(endpoint)});
    const VertexId first = first_in_network.try_emplace(network, endpoint).first->second;
    if (island_of(endpoint) != island_of(first)) return report(first, endpoint);
  }
  if (!isolated) return;
  if (const auto apart = servers_apart(fabric)) return report(apart->first, apart->second);
  audit.findings.emplace_back(
      fabric.has_scale_up()
          ? "the rails are isolated: traffic between them crosses the scale-up links"
          : "the rails are isolated and there are no scale-up links: only ports of one rail can meet");
}

void audit_planes(const Fabric& fabric, const SwitchGraph& graph, GraphAudit& audit) {
  std::vector<std::uint32_t> plane_of_island(graph.size(), none);
  for (const EndpointId endpoint : IdRange<EndpointId>(0, fabric.planes() > 1 ? fabric.endpoints().size() : 0)) {
    std::uint32_t& plane = plane_of_island[graph.island[fabric.switch_index(fabric.switch_of(endpoint))]];
    if (plane == none) plane = fabric.plane_of(endpoint);
    if (plane == fabric.plane_of(endpoint)) continue;
    audit.rails_unmixed = false;
    audit.findings.push_back(fmt::format("cables join planes {} and {}", plane, fabric.plane_of(endpoint)));
    return;
  }
}

void audit_pods(const Fabric& fabric, const SwitchGraph& graph, GraphAudit& audit) {
  const auto role_of = [&](std::uint32_t self) { return fabric.vertex(fabric.switches()[self]).role; };
  const std::vector<std::uint32_t> pod = pods_of(fabric, graph);
  std::vector<std::uint32_t> spines(graph.size());
  for (std::uint32_t self = 0; self < graph.size(); ++self) spines[pod[self]] += role_of(self)->is_spine() ? 1U : 0U;

  std::vector<std::string> partial;
  std::vector<std::string> uneven;
  for (std::uint32_t leaf = 0; leaf < graph.size(); ++leaf) {
    if (!role_of(leaf)->is_leaf()) continue;
    std::vector<std::uint32_t> cables;
    for (const SwitchGraph::Neighbour& neighbour : graph.neighbours[leaf]) {
      if (role_of(neighbour.to)->is_spine()) cables.push_back(neighbour.cables);
    }
    const auto name = [&] { return spoken_name(fabric, fabric.switches()[leaf]); };
    if (cables.size() < spines[pod[leaf]]) {
      partial.push_back(fmt::format("{} reaches {} of {} spines", name(), cables.size(), spines[pod[leaf]]));
    }
    const auto [fewest, most] = std::minmax_element(cables.begin(), cables.end());
    if (!cables.empty() && *fewest != *most) {
      uneven.push_back(fmt::format("{} is cabled unevenly, with {} to some spines and {} to others", name(),
                                   counted(*fewest, "cable"), *most));
    }
  }
  audit.spines_reach_all_leaves = partial.empty();
  if (!fabric.traits().is_designed) return;  // its family's survey names the very pairs
  add_findings(audit.findings, partial, "leaves miss some spine of their pod");
  add_findings(audit.findings, uneven, "leaves are cabled unevenly");
}

}  // namespace

void add_findings(std::vector<std::string>& findings, const std::vector<std::string>& alike, std::string_view what) {
  constexpr std::size_t max_shown = 16;
  const std::size_t shown = alike.size() <= max_shown ? alike.size() : max_shown / 4;
  findings.insert(findings.end(), alike.begin(), alike.begin() + static_cast<std::ptrdiff_t>(shown));
  if (shown < alike.size()) findings.push_back(fmt::format("{} more {}", format_count(alike.size() - shown), what));
}

GraphAudit audit_graph(const Fabric& fabric) {
  const SwitchGraph graph(fabric);
  GraphAudit audit;
  audit_ports(fabric, audit);
  audit_joins(fabric, graph, audit);
  audit_planes(fabric, graph, audit);
  audit_pods(fabric, graph, audit);
  constexpr double few_seconds = 1e9;
  audit.distances = measure_distances(fabric, graph, few_seconds);
  if (!audit.distances)
    audit.findings.emplace_back("the diameter and the mean distance are left out, since they would take long to find");
  audit.bisection_gbps = bisection_upper_bound(fabric, graph);
  return audit;
}

}  // namespace fabricheck
