// The sets of switches come from colour refinement, which gives the graph's coarsest equitable partition.
#include "topology/bundles.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace fabricheck {
namespace {

// A link as its switch sees it: the set that it leads to, and its kind.
using Outlook = std::pair<VertexId, std::uint32_t>;

class Refinement {
 public:
  Refinement(const Fabric& fabric, std::span<const double> capacities) : fabric_(fabric) {
    number_kinds(capacities);
    start_by_role();
    while (split_sets()) {
    }
  }

  // The switch's links, in an order in which those of switches that are alike correspond.
  [[nodiscard]] std::vector<std::pair<Outlook, LinkId>> links_of(VertexId vertex) const {
    std::vector<std::pair<Outlook, LinkId>> links;
    links.reserve(fabric_.links(vertex).size());
    for (const LinkId link : fabric_.links(vertex))
      links.push_back({{first_alike[index(fabric_.target(link))], kinds_[index(link)]}, link});
    if (!std::ranges::is_sorted(links)) std::ranges::sort(links);
    return links;
  }

  std::vector<VertexId> first_alike;

 private:
  // Links are of one kind if their cables have the same capacities and latencies.
  void number_kinds(std::span<const double> capacities) {
    std::map<std::array<double, 4>, std::uint32_t> numbers;
    kinds_.reserve(fabric_.network_links().size());
    for (const LinkId link : fabric_.network_links()) {
      const LinkId back = fabric_.reverse(link);
      const std::array kind{capacities[index(link)], capacities[index(back)],
                            fabric_.link_class(link).latency().seconds, fabric_.link_class(back).latency().seconds};
      kinds_.push_back(numbers.try_emplace(kind, narrow(numbers.size())).first->second);
    }
  }

  void start_by_role() {
    for (const VertexId vertex : fabric_.network_vertices()) first_alike.push_back(vertex);
    std::vector<bool> has_endpoints(first_alike.size());
    for (const VertexId endpoint : fabric_.endpoints())
      has_endpoints[index(fabric_.switch_of(EndpointId{index(endpoint)}))] = true;
    std::map<Role, VertexId> firsts;
    for (const VertexId vertex : fabric_.switches()) {
      if (has_endpoints[index(vertex)]) continue;
      first_alike[index(vertex)] = firsts.try_emplace(fabric_.vertex(vertex).role, vertex).first->second;
      upper_switches_.push_back(vertex);
    }
  }

  // Returns whether any set was split.
  bool split_sets() {
    std::map<std::vector<Outlook>, VertexId> firsts;
    std::vector<VertexId> finer = first_alike;
    for (const VertexId vertex : upper_switches_) {
      std::vector<Outlook> outlooks{{first_alike[index(vertex)], none}};
      for (const auto& [outlook, link] : links_of(vertex)) outlooks.push_back(outlook);
      finer[index(vertex)] = firsts.try_emplace(std::move(outlooks), vertex).first->second;
    }
    finer.swap(first_alike);
    return finer != first_alike;
  }

  const Fabric& fabric_;
  std::vector<std::uint32_t> kinds_;      // by link
  std::vector<VertexId> upper_switches_;  // those without endpoints
};

}  // namespace

Bundles::Bundles(const Fabric& fabric, std::span<const double> capacities) {
  if (fabric.group_count() > 0) return;
  const Refinement sets(fabric, capacities);
  first_alike_ = sets.first_alike;
  sizes_.assign(fabric.endpoints().size(), 1);
  sizes_.resize(fabric.network_links().size());
  next_.assign(sizes_.size(), no_link);
  std::vector<LinkId> last(sizes_.size());         // by first link: its bundle's latest member
  std::map<VertexId, std::vector<LinkId>> firsts;  // by first switch: the first link of the bundle of each of its links
  for (const VertexId vertex : fabric.switches()) {
    const auto links = sets.links_of(vertex);
    std::vector<LinkId>& own = firsts[first_alike(vertex)];
    for (std::size_t i = 0; i < links.size(); ++i) {
      const auto [outlook, link] = links[i];
      if (i == own.size()) own.push_back(i > 0 && links[i - 1].first == outlook ? own.back() : link);
      const std::uint32_t first = index(own[i]);
      if (sizes_[first]++ > 0) next_[index(last[first])] = link;
      last[first] = link;
    }
  }
}

}  // namespace fabricheck
