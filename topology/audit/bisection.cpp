#include "topology/audit/bisection.hpp"

#include <metis.h>

#include <algorithm>
#include <array>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>
#include <cmath>
#include <numeric>

namespace fabricheck {
namespace {

// The slowest and the fastest cable, in Gb/s.
std::pair<double, double> speed_range(const Fabric& fabric) {
  std::pair range(HUGE_VAL, 0.0);
  for (const LinkId link : fabric.network_links()) {
    const double gbps = fabric.link_class(link).speed.gbps();
    range = {std::min(range.first, gbps), std::max(range.second, gbps)};
  }
  return range;
}

// The switch graph with a source and a sink, each joined to every switch. Every edge has a twin the other way.
class ResidualGraph {
 public:
  ResidualGraph(const SwitchGraph& switches, double unit) : source_(switches.size()), sink_(source_ + 1) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ends;
    for (std::uint32_t self = 0; self < switches.size(); ++self) {
      for (const SwitchGraph::Neighbour& neighbour : switches.neighbours[self]) {
        // Boost wants an edge's twin to have no capacity, so each direction gets a twin of its own.
        ends.insert(ends.end(), 2, {self, neighbour.to});
        capacities_.insert(capacities_.end(), {std::llround(neighbour.gbps / unit), 0});
      }
      ends.insert(ends.end(), {{self, source_}, {self, sink_}});
      capacities_.resize(ends.size());
    }
    for (const std::uint32_t terminal : {source_, sink_}) {
      for (std::uint32_t self = 0; self < switches.size(); ++self) ends.emplace_back(terminal, self);
    }
    capacities_.resize(ends.size());
    graph_ = Graph(boost::edges_are_sorted, ends.begin(), ends.end(), sink_ + 1);
    for (std::uint32_t edge = 0; edge < ends.size(); ++edge) {
      const auto [from, to] = ends[edge];
      const bool is_first_of_two = std::max(from, to) < source_ && (edge == 0 || ends[edge - 1] != ends[edge]);
      twins_.emplace_back(to, edge_between(to, from) + (is_first_of_two ? 1 : 0));
    }
  }

  // `supply` and `demand` go by switch.
  long long max_flow(const std::vector<long long>& supply, const std::vector<long long>& demand) {
    for (std::uint32_t self = 0; self < source_; ++self) {
      capacities_[edge_between(source_, self)] = supply[self];
      capacities_[edge_between(self, sink_)] = demand[self];
    }
    std::vector<long long> residuals(capacities_.size());
    const auto by_edge = [this](auto& values) {
      return boost::make_iterator_property_map(values.begin(), get(boost::edge_index, graph_));
    };
    return boost::push_relabel_max_flow(graph_, source_, sink_, by_edge(capacities_), by_edge(residuals),
                                        by_edge(twins_), get(boost::vertex_index, graph_));
  }

 private:
  using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                   boost::no_property, std::uint32_t, std::uint32_t>;

  [[nodiscard]] std::uint32_t edge_between(std::uint32_t from, std::uint32_t to) const {
    const auto [first, last] = adjacent_vertices(from, graph_);
    return out_edges(from, graph_).first->idx + narrow(std::lower_bound(first, last, to) - first);
  }

  std::uint32_t source_, sink_;
  Graph graph_;
  std::vector<long long> capacities_;
  std::vector<Graph::edge_descriptor> twins_;
};

// A side, 0 or 1, for each switch. METIS balances the endpoints only roughly; the caller makes that exact.
std::vector<idx_t> metis_sides(const SwitchGraph& switches, double fastest) {
  constexpr double weight_of_fastest = 4;  // slower cables still weigh something, and sums stay within 32 bits
  std::vector<idx_t> starts{0};
  std::vector<idx_t> targets;
  std::vector<idx_t> edge_weights;
  for (const auto& neighbours : switches.neighbours) {
    for (const SwitchGraph::Neighbour& neighbour : neighbours) {
      targets.push_back(static_cast<idx_t>(neighbour.to));
      edge_weights.push_back(
          static_cast<idx_t>(std::max(1.0, std::round(neighbour.gbps / fastest * weight_of_fastest))));
    }
    starts.push_back(static_cast<idx_t>(targets.size()));
  }
  std::vector<idx_t> sides(switches.size());
  if (targets.empty()) return sides;
  std::vector<idx_t> weights(switches.endpoints.begin(), switches.endpoints.end());
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;
  options[METIS_OPTION_NCUTS] = targets.size() < 100'000 ? 8 : 1;
  auto count = static_cast<idx_t>(switches.size());
  idx_t constraints = 1;
  idx_t parts = 2;
  idx_t cut = 0;
  if (METIS_PartGraphRecursive(&count, &constraints, starts.data(), targets.data(), weights.data(), nullptr,
                               edge_weights.data(), &parts, nullptr, nullptr, options.data(), &cut,
                               sides.data()) != METIS_OK) {
    throw unfinished("METIS could not cut the graph");
  }
  return sides;
}

}  // namespace

double bisection_upper_bound(const Fabric& fabric, const SwitchGraph& graph) {
  // Max-flow is exact only on whole numbers, so capacities are counted in this unit.
  const auto [slowest, fastest] = speed_range(fabric);
  const double unit = slowest == fastest ? fastest : fastest / 1e6;
  const std::uint32_t endpoints = fabric.endpoints().size();
  const auto switch_of = [&](std::uint32_t endpoint) {
    return fabric.switch_index(fabric.switch_of(EndpointId{endpoint}));
  };
  const auto plane_of = [&](std::uint32_t endpoint) {
    return fabric.has_separate_networks() ? graph.island[switch_of(endpoint)] : 0;
  };
  std::vector<std::uint32_t> plane_sizes(graph.size());
  for (std::uint32_t endpoint = 0; endpoint < endpoints; ++endpoint) ++plane_sizes[plane_of(endpoint)];

  ResidualGraph network(graph, unit);
  long long least = LLONG_MAX;
  // The half of the endpoints with the lowest keys against the rest.
  const auto try_halves = [&](const auto& key) {
    std::vector<std::uint32_t> order(endpoints);
    std::iota(order.begin(), order.end(), 0U);
    std::stable_sort(order.begin(), order.end(), [&key](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });
    std::vector<std::uint32_t> taken(graph.size());
    std::vector<long long> supply(graph.size());
    std::vector<long long> demand(graph.size());
    for (const std::uint32_t endpoint : order) {
      const bool is_source = taken[plane_of(endpoint)]++ < plane_sizes[plane_of(endpoint)] / 2;
      long long& own = (is_source ? supply : demand)[switch_of(endpoint)];
      own += std::llround(fabric.link_class(LinkId{endpoint}).speed.gbps() / unit);
      if (!fabric.forwards(EndpointId{endpoint})) continue;
      for (const SwitchGraph::Neighbour& neighbour : graph.neighbours[switch_of(endpoint)])
        own += std::llround(neighbour.gbps / unit);
    }
    least = std::min(least, network.max_flow(supply, demand));
  };

  try_halves([](std::uint32_t endpoint) { return endpoint; });                  // the first servers
  try_halves([&](std::uint32_t endpoint) { return switch_of(endpoint); });      // the first switches
  try_halves([&](std::uint32_t endpoint) { return ~switch_of(endpoint); });     // the last, which may be part-filled
  try_halves([&](std::uint32_t endpoint) { return switch_of(endpoint) % 2; });  // every other switch
  const Grid& grid = fabric.traits().grid;
  for (std::size_t i = 0; i < grid.dimensions(); ++i)
    try_halves([&](std::uint32_t endpoint) { return grid.coordinate(switch_of(endpoint), i); });
  const std::vector<idx_t> sides = metis_sides(graph, fastest);
  try_halves([&](std::uint32_t endpoint) { return std::pair(sides[switch_of(endpoint)], switch_of(endpoint)); });
  return real(least) * unit;
}

Bandwidth bisection_share(const Fabric& fabric, Bandwidth bisection) {
  const double across = bisection.bytes_per_second;
  return {across > 0 ? across / real(fabric.endpoints().size() / 2) : HUGE_VAL};
}

}  // namespace fabricheck
