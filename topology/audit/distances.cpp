#include "topology/audit/distances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <span>

#include "topology/breadth_first.hpp"

namespace fabricheck {
namespace {

// Switches with the same neighbours are equally far from everything else, so one stands for all. In a symmetric graph
// one stands for every switch. The starts are sorted by how many they stand for.
std::map<Count, std::vector<std::uint32_t>> distinct_starts(const Fabric& fabric, const SwitchGraph& graph) {
  if (fabric.traits().is_symmetric) return {{1, {0}}};
  std::map<std::vector<std::uint32_t>, std::pair<std::uint32_t, Count>> by_neighbours;
  for (std::uint32_t self = 0; self < graph.size(); ++self) {
    if (graph.endpoints[self] == 0) continue;
    std::vector<std::uint32_t> neighbours;
    for (const SwitchGraph::Neighbour& neighbour : graph.neighbours[self]) neighbours.push_back(neighbour.to);
    ++by_neighbours.try_emplace(std::move(neighbours), self, 0).first->second.second;
  }
  std::map<Count, std::vector<std::uint32_t>> starts;
  for (const auto& [neighbours, start] : by_neighbours) starts[start.second].push_back(start.first);
  return starts;
}

// Breadth-first searches, many at a time in the bits of a cache line: one by one, a large dragonfly would take minutes.
class Searches {
 public:
  static constexpr std::size_t batch_size = 512;

  explicit Searches(const SwitchGraph& graph) : graph_(graph) {
    for (const std::vector<SwitchGraph::Neighbour>& own : graph.neighbours) {
      for (const SwitchGraph::Neighbour& neighbour : own) neighbours_.push_back(neighbour.to);
      firsts_.push_back(neighbours_.size());
    }
  }

  void run(std::span<const std::uint32_t> starts, Count weight) {
    std::vector<Reached> seen(graph_.size());
    std::vector<std::uint32_t> gained(starts.begin(), starts.end());  // the switches that the last round reached anew
    Reached all;
    for (std::size_t i = 0; i < starts.size(); ++i) all.bits[i] = seen[starts[i]].bits[i] = true;
    std::vector<Reached> before = seen;
    for (Count distance = 1; !gained.empty(); ++distance) {
      std::vector<std::uint32_t> told = spread(gained, before, seen, all);
      gained.clear();
      for (const std::uint32_t self : told) {
        if (seen[self].bits == before[self].bits) continue;
        const Count more = graph_.endpoints[self] > 0 ? weight * (seen[self].bits ^ before[self].bits).count() : 0;
        before[self] = seen[self];
        gained.push_back(self);
        pairs += real(more);
        sum += real(more * distance);
        if (more > 0) diameter = std::max(diameter, distance);
      }
    }
  }

  Count diameter = 0;
  double pairs = 0, sum = 0, work = 0;

 private:
  // Which of a batch's searches have reached a switch.
  struct alignas(64) Reached {
    std::bitset<batch_size> bits;
  };

  [[nodiscard]] std::span<const std::uint32_t> neighbours_of(std::uint32_t self) const {
    return std::span(neighbours_).subspan(firsts_[self], firsts_[self + 1] - firsts_[self]);
  }

  // A few switches tell their neighbours. Of many, each that has not seen everything asks its own. It gives the
  // switches that may have heard something, some of them more than once.
  std::vector<std::uint32_t> spread(const std::vector<std::uint32_t>& gained, const std::vector<Reached>& before,
                                    std::vector<Reached>& seen, const Reached& all) {
    std::vector<std::uint32_t> told;
    if (gained.size() < graph_.size() / 2) {
      for (const std::uint32_t self : gained) {
        for (const std::uint32_t neighbour : neighbours_of(self))
          seen[told.emplace_back(neighbour)].bits |= before[self].bits;
      }
      work += real(told.size());
      return told;
    }
    for (std::uint32_t self = 0; self < graph_.size(); ++self) {
      if (before[self].bits == all.bits) continue;
      Reached reached = before[self];
      for (const std::uint32_t neighbour : neighbours_of(self)) reached.bits |= before[neighbour].bits;
      seen[told.emplace_back(self)] = reached;
      work += real(neighbours_of(self).size());
    }
    return told;
  }

  const SwitchGraph& graph_;
  std::vector<std::size_t> firsts_{0};
  std::vector<std::uint32_t> neighbours_;
};

// By switch: the latency of its slowest endpoint's way in, and out. Both are negative if it has no endpoints.
std::vector<std::pair<double, double>> latencies_at_ends(const Fabric& fabric) {
  std::vector<std::pair<double, double>> ends(fabric.switches().size(), {-1, -1});
  for (const EndpointId endpoint : IdRange<EndpointId>(0, fabric.endpoints().size())) {
    auto& [in, out] = ends[fabric.switch_index(fabric.switch_of(endpoint))];
    in = std::max(in, fabric.link_class(Fabric::uplink(endpoint)).latency().seconds);
    out = std::max(out, fabric.link_class(fabric.downlink(endpoint)).latency().seconds);
  }
  return ends;
}

}  // namespace

std::optional<Distances> measure_distances(const Fabric& fabric, const SwitchGraph& graph, double most_work) {
  const std::map<Count, std::vector<std::uint32_t>> starts = distinct_starts(fabric, graph);
  Count batches = 0;
  for (const auto& [weight, alike] : starts) batches += ceil_div(alike.size(), Searches::batch_size);
  Searches searches(graph);
  Count done = 0;
  for (const auto& [weight, alike] : starts) {
    for (std::size_t first = 0; first < alike.size(); first += Searches::batch_size) {
      if (done > 0 && searches.work / real(done) * real(batches - done) > most_work) return std::nullopt;
      searches.run(std::span(alike).subspan(first, std::min(Searches::batch_size, alike.size() - first)), weight);
      ++done;
    }
  }
  return Distances{searches.diameter, searches.pairs > 0 ? std::optional(searches.sum / searches.pairs) : std::nullopt};
}

Duration longest_latency(const Fabric& fabric, std::vector<std::string>& findings) {
  constexpr Count most_work = 1U << 28U;
  const std::vector<std::pair<double, double>> ends = latencies_at_ends(fabric);
  std::vector<std::uint32_t> starts;
  for (std::uint32_t self = 0; self < ends.size(); ++self) {
    if (ends[self].first >= 0) starts.push_back(self);
  }
  const Count tried = std::clamp<Count>(most_work / fabric.network_links().size(), 1, starts.size());
  if (tried < starts.size()) {
    findings.push_back(
        fmt::format("alpha is the longest latency from {} of the {} switches with endpoints; model.alpha replaces it",
                    format_count(tried), format_count(starts.size())));
  }
  double longest = 0;
  for (Count i = 0; i < tried; ++i) {
    std::vector<std::uint32_t> found{starts[i * starts.size() / tried]};
    std::vector<std::uint32_t> hops(ends.size(), none);
    std::vector<double> latencies(ends.size(), ends[found[0]].first);
    const auto for_each_link = [&fabric](std::uint32_t self, auto visit) {
      for (const LinkId link : fabric.links(fabric.switches()[self])) {
        if (!fabric.is_endpoint(fabric.target(link))) visit(link, fabric.switch_index(fabric.target(link)));
      }
    };
    search_breadth_first(found, hops, [&](std::uint32_t self, auto visit) {
      for_each_link(self, [&visit](LinkId, std::uint32_t other) { visit(other); });
    });
    for (const std::uint32_t self : found) {
      for_each_link(self, [&](LinkId link, std::uint32_t other) {
        if (hops[other] > hops[self])
          latencies[other] = std::max(latencies[other], latencies[self] + fabric.link_class(link).latency().seconds);
      });
      if (ends[self].second >= 0) longest = std::max(longest, latencies[self] + ends[self].second);
    }
  }
  return {fabric.nic_latency().seconds + longest};
}

}  // namespace fabricheck
