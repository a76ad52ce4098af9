#include "topology/routing/max_flow.hpp"

#include "common/tolerances.hpp"

namespace fabricheck {

MaxFlows::MaxFlows(const Network& network) {
  for (const LinkId link : network.fabric.network_links()) {
    if (network.capacity(link) > 0 && network.fabric.link_class(link).tier != Tier::endpoint)
      least_capacity_ = std::min(least_capacity_, network.capacity(link));
  }
}

double MaxFlows::from(RouteState& route, const Position& start, double limit) {
  if (limit <= least_capacity_ || route.has_arrived(start)) return limit;
  numbers_.clear();
  nodes_.clear();
  edges_.clear();
  double flow = 0;
  while (flow < limit * (1 - tolerance::rounding)) {
    ++visit_;
    const double more = augment(route, node_at(start), limit - flow);
    if (more == 0) return flow;
    flow += more;
  }
  return limit;
}

std::uint32_t MaxFlows::node_at(const Position& position) {
  const auto [found, is_new] = numbers_.try_emplace(position, narrow(nodes_.size()));
  if (is_new) nodes_.push_back({position});
  return found->second;
}

double MaxFlows::augment(RouteState& route, std::uint32_t node, double amount) {
  const Position position = nodes_[node].position;
  if (route.has_arrived(position)) return amount;
  nodes_[node].visit = visit_;
  if (!std::exchange(nodes_[node].is_explored, true)) {
    for (const NextHop& hop : route.live_hops(position)) {
      const std::uint32_t next = node_at(hop.next);
      nodes_[node].edges.push_back(narrow(edges_.size()));
      nodes_[next].edges.push_back(narrow(edges_.size() + 1));
      edges_.insert(edges_.end(),
                    {{next, hop.link == no_link ? HUGE_VAL : route.network().capacity(hop.link)}, {node, 0}});
    }
  }
  for (std::size_t i = 0; i < nodes_[node].edges.size();
       ++i) {  // NOLINT(modernize-loop-convert): the search adds to both
    const std::uint32_t edge = nodes_[node].edges[i];
    if (edges_[edge].room <= least_capacity_ * tolerance::replay || nodes_[edges_[edge].to].visit == visit_) continue;
    const double sent = augment(route, edges_[edge].to, std::min(amount, edges_[edge].room));
    if (sent == 0) continue;
    edges_[edge].room -= sent;
    edges_[edge ^ 1U].room += sent;
    return sent;
  }
  return 0;
}

}  // namespace fabricheck
