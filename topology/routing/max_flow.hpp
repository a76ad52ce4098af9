// The maximum flow over the hops that a family offers, by Ford and Fulkerson's method. The graph is explored only as
// far as the augmenting paths go, and most often the first path is enough.
#pragma once

#include <map>

#include "topology/routing/route_state.hpp"

namespace fabricheck {

class MaxFlows {
 public:
  explicit MaxFlows(const Network& network);

  // From a position that can arrive to the route's last switch, but no more than `limit`.
  double from(RouteState& route, const Position& start, double limit);

 private:
  struct Node {
    Position position;
    std::vector<std::uint32_t> edges{};
    std::uint32_t visit = 0;
    bool is_explored = false;
  };

  // Edge e ^ 1 is the reverse of edge e.
  struct Edge {
    std::uint32_t to;
    double room;
  };

  std::uint32_t node_at(const Position& position);
  double augment(RouteState& route, std::uint32_t node, double amount);

  double least_capacity_ = HUGE_VAL;  // of the live links
  std::map<Position, std::uint32_t> numbers_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::uint32_t visit_ = 0;
};

}  // namespace fabricheck
