#include "topology/audit/switch_graph.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <span>

#include "common/partition.hpp"

namespace fabricheck {
namespace {

// Switches with the same neighbours are equally far from everything else, so one stands for all.
std::vector<std::uint32_t> distinct_starts(const SwitchGraph& graph) {
  std::map<std::vector<std::uint32_t>, std::uint32_t> by_neighbours;
  for (std::uint32_t self = 0; self < graph.size(); ++self) {
    if (graph.endpoints[self] == 0) continue;
    std::vector<std::uint32_t> neighbours;
    for (const SwitchGraph::Neighbour& neighbour : graph.neighbours[self]) neighbours.push_back(neighbour.to);
    by_neighbours.emplace(std::move(neighbours), self);
  }
  std::vector<std::uint32_t> starts;
  for (const auto& [neighbours, self] : by_neighbours) starts.push_back(self);
  return starts;
}

// The neighbours' numbers alone, in one array.
class Adjacency {
 public:
  explicit Adjacency(const SwitchGraph& graph) {
    for (const std::vector<SwitchGraph::Neighbour>& own : graph.neighbours) {
      for (const SwitchGraph::Neighbour& neighbour : own) neighbours_.push_back(neighbour.to);
      firsts_.push_back(neighbours_.size());
    }
  }

  [[nodiscard]] std::span<const std::uint32_t> of(std::uint32_t self) const {
    return std::span(neighbours_).subspan(firsts_[self], firsts_[self + 1] - firsts_[self]);
  }

 private:
  std::vector<std::size_t> firsts_{0};
  std::vector<std::uint32_t> neighbours_;
};

// Which of a batch's searches have reached a switch.
struct alignas(64) Searches {
  static constexpr std::size_t size = 512;
  std::bitset<size> bits;
};

Count longest_from(std::span<const std::uint32_t> starts, const SwitchGraph& graph, const Adjacency& adjacency) {
  std::vector<Searches> seen(graph.size());
  std::vector<std::uint32_t> gained(starts.begin(), starts.end());  // the switches that the last round reached anew
  Searches all;
  for (std::size_t i = 0; i < starts.size(); ++i) all.bits[i] = seen[starts[i]].bits[i] = true;
  std::vector<Searches> before = seen;
  Count longest = 1;
  for (Count switches = 2; !gained.empty(); ++switches) {
    // A few switches tell their neighbours. Of many, each that has not seen everything asks its own.
    const bool are_few = gained.size() < graph.size() / 2;
    for (const std::uint32_t self : are_few ? gained : std::vector<std::uint32_t>()) {
      for (const std::uint32_t neighbour : adjacency.of(self)) seen[neighbour].bits |= before[self].bits;
    }
    for (std::uint32_t self = 0; !are_few && self < graph.size(); ++self) {
      if (before[self].bits == all.bits) continue;
      Searches reached = before[self];
      for (const std::uint32_t neighbour : adjacency.of(self)) reached.bits |= before[neighbour].bits;
      seen[self] = reached;
    }
    gained.clear();
    for (std::uint32_t self = 0; self < graph.size(); ++self) {
      if (seen[self].bits == before[self].bits) continue;
      before[self] = seen[self];
      gained.push_back(self);
      if (graph.endpoints[self] > 0) longest = switches;
    }
  }
  return longest;
}

}  // namespace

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

// Breadth-first searches, many at a time in the bits of a cache line: one by one, a large dragonfly would take minutes.
Count longest_path_switches(const SwitchGraph& graph) {
  const Adjacency adjacency(graph);
  const std::vector<std::uint32_t> starts = distinct_starts(graph);
  Count longest = 1;
  for (std::size_t first = 0; first < starts.size(); first += Searches::size) {
    const auto batch = std::span(starts).subspan(first, std::min(Searches::size, starts.size() - first));
    longest = std::max(longest, longest_from(batch, graph, adjacency));
  }
  return longest;
}

}  // namespace fabricheck
