#include "topology/audit/switch_graph.hpp"

#include <algorithm>

#include "common/partition.hpp"

namespace fabricheck {

SwitchGraph::SwitchGraph(const Fabric& fabric) : neighbours(fabric.switches().size()), endpoints(neighbours.size()) {
  std::vector<Neighbour> cables;
  for (const VertexId vertex : fabric.switches()) {
    const std::uint32_t self = fabric.switch_index(vertex);
    cables.clear();
    for (const LinkId link : fabric.links(vertex)) {
      const VertexId other = fabric.target(link);
      if (fabric.is_endpoint(other)) {
        ++endpoints[self];
      } else if (other != vertex) {
        cables.push_back({fabric.switch_index(other), 1, fabric.link_class(link).speed.gbps()});
      }
    }
    std::stable_sort(cables.begin(), cables.end(), [](const Neighbour& a, const Neighbour& b) { return a.to < b.to; });
    std::vector<Neighbour>& merged = neighbours[self];
    for (const Neighbour& cable : cables) {
      if (merged.empty() || merged.back().to != cable.to) merged.push_back({cable.to, 0, 0});
      ++merged.back().cables;
      merged.back().gbps += cable.gbps;
    }
  }
  island = components(std::vector<bool>(size(), true));
}

std::vector<std::uint32_t> SwitchGraph::components(const std::vector<bool>& keep) const {
  Partition sets(size());
  for (std::uint32_t self = 0; self < size(); ++self) {
    for (const Neighbour& neighbour : neighbours[self]) {
      if (neighbour.to > self && keep[self] && keep[neighbour.to]) sets.join(self, neighbour.to);
    }
  }
  std::vector<std::uint32_t> numbers(size());
  for (std::uint32_t self = 0; self < size(); ++self) numbers[self] = sets.find(self);
  return numbers;
}

std::vector<std::uint32_t> pods_of(const Fabric& fabric, const SwitchGraph& graph) {
  std::vector<bool> below_cores;
  for (const VertexId vertex : fabric.switches())
    below_cores.push_back(fabric.vertex(vertex).role->is_leaf() || fabric.vertex(vertex).role->is_spine());
  return graph.components(below_cores);
}

}  // namespace fabricheck
