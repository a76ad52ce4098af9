#include <fmt/format.h>

#include <map>

#include "common/commonest.hpp"
#include "common/text.hpp"
#include "topology/audit/audit.hpp"
#include "topology/audit/switch_graph.hpp"
#include "topology/families/imported/imported_fabric.hpp"

namespace fabricheck {
namespace {

// Every leaf of a pod is expected to have the usual number of cables to each of its spines.
void survey_pairs(const Fabric& fabric, std::vector<std::string>& findings) {
  const SwitchGraph graph(fabric);
  const std::vector<std::uint32_t> pod = pods_of(fabric, graph);
  const auto role_of = [&fabric](std::uint32_t self) { return fabric.vertex(fabric.switches()[self]).role; };
  std::map<std::uint32_t, std::vector<std::uint32_t>> spines_of_pod;
  std::vector<std::uint32_t> counts;
  for (std::uint32_t self = 0; self < graph.size(); ++self) {
    if (role_of(self) != spine_switch) continue;
    spines_of_pod[pod[self]].push_back(self);
    for (const SwitchGraph::Neighbour& neighbour : graph.neighbours[self]) {
      if (role_of(neighbour.to) == leaf_switch) counts.push_back(neighbour.cables);
    }
  }
  const std::uint32_t usual = commonest(counts);

  std::vector<std::string> missing;
  std::vector<std::string> uneven;
  for (std::uint32_t leaf = 0; leaf < graph.size() && role_of(leaf) == leaf_switch; ++leaf) {
    std::map<std::uint32_t, std::uint32_t> cables;
    for (const SwitchGraph::Neighbour& neighbour : graph.neighbours[leaf]) cables[neighbour.to] = neighbour.cables;
    for (const std::uint32_t spine : spines_of_pod[pod[leaf]]) {
      if (cables[spine] == usual) continue;
      const std::string pair = fabric.name(fabric.switches()[leaf]) + " and " + fabric.name(fabric.switches()[spine]);
      if (cables[spine] == 0) missing.push_back("no cable joins " + pair);
      if (cables[spine] != 0)
        uneven.push_back(
            fmt::format("{} have {} where most pairs have {}", pair, counted(cables[spine], "cable"), usual));
    }
  }
  if (!missing.empty())
    findings.push_back(counted(missing.size(), "leaf-spine pair has", "leaf-spine pairs have") + " no cable");
  add_findings(findings, missing, "pairs have no cable");
  add_findings(findings, uneven, "pairs have an unusual number of cables");
}

void survey_speeds(const Fabric& fabric, std::vector<std::string>& findings) {
  std::map<Tier, std::vector<double>> speeds;
  for (const LinkId link : fabric.network_links())
    speeds[fabric.link_class(link).tier].push_back(fabric.link_class(link).speed.gbps());
  std::map<Tier, double> usual;
  for (const auto& [tier, all] : speeds) usual[tier] = commonest(all);
  std::vector<std::string> slow;
  for (const LinkId link : fabric.network_links()) {
    const LinkClass& link_class = fabric.link_class(link);
    if (!fabric.names_cable(link) || link_class.speed.gbps() >= usual[link_class.tier]) continue;
    slow.push_back(fmt::format("the cable from {} to {} is slow: {} where most of its tier run at {}",
                               fabric.name(link), fabric.name(fabric.reverse(link)),
                               format_gbps(link_class.speed.gbps()), format_gbps(usual[link_class.tier])));
  }
  add_findings(findings, slow, "cables are slow");
}

void survey_leaves(const Fabric& fabric, std::vector<std::string>& findings) {
  std::map<std::array<double, 3>, std::vector<std::string>, std::greater<>> leaves;  // by ratio, down and up
  for (const VertexId vertex : fabric.switches()) {
    const auto [down, up] = gbps_down_and_up(fabric, vertex);
    if (fabric.vertex(vertex).role == leaf_switch && up > 0)
      leaves[{down / up, down, up}].push_back(fabric.name(vertex));
  }
  for (const auto& [figures, names] : leaves) {
    const auto [ratio, down, up] = figures;
    const std::string what = down == 0 ? "without servers" : fmt::format("oversubscription {:.3g}:1", ratio);
    findings.push_back(
        fmt::format("{} ({} down, {} up): {}", what, format_gbps(down), format_gbps(up), join(names, ", ")));
  }
}

}  // namespace

std::pair<double, double> gbps_down_and_up(const Fabric& fabric, VertexId vertex) {
  std::pair<double, double> sums;
  const auto is_dead_end = [&](VertexId far) {  // a spare switch that leads nowhere else carries nothing
    for (const LinkId next : fabric.links(far)) {
      if (fabric.target(next) != vertex) return false;
    }
    return !fabric.is_endpoint(far);
  };
  for (const LinkId link : fabric.links(vertex)) {
    if (is_dead_end(fabric.target(link))) continue;
    (fabric.vertex(fabric.target(link)).level < fabric.vertex(vertex).level ? sums.first : sums.second) +=
        fabric.link_class(link).speed.gbps();
  }
  return sums;
}

std::vector<std::string> ImportedFamily::survey(const Fabric& fabric) const {
  std::vector<std::string> findings;
  survey_pairs(fabric, findings);
  survey_speeds(fabric, findings);
  survey_leaves(fabric, findings);
  return findings;
}

}  // namespace fabricheck
