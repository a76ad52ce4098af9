// The data of the report's picture of a fabric and its loads.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/row.hpp"
#include "topology/network.hpp"

namespace fabricheck {

// The fabric folded until it can be drawn: endpoints by leaf, large trees into pods, and large groups into one node
// each. Every cable belongs to one edge. Those inside a node, with the endpoint cables of a group, make an edge to
// itself.
class LoadMap {
 public:
  struct Node {
    std::string name, tier;
    std::string group{};  // empty if the fabric has no groups
    Count count = 0;
  };
  struct Edge {
    std::uint32_t from, to;
    Count cables = 0, dead = 0;
  };

  explicit LoadMap(const Network& network);

  // By edge: for what part of `time` its busiest link would have run at full capacity, and the most flows on any link.
  [[nodiscard]] std::vector<EdgeLoad> loads(const Network& network, const LinkLoads& links, double time) const;

  // The edge that stands for the link's cable; none for a scale-up link.
  [[nodiscard]] std::optional<Count> edge_of(LinkId link) const;

  std::vector<Node> nodes;
  std::vector<Edge> edges;

 private:
  void fold_tiers(const Fabric& fabric);
  void fold_groups(const Fabric& fabric);
  void name_nodes(const Fabric& fabric);
  void add_endpoints(const Fabric& fabric);

  // Calls visit(link, pair of nodes) for one link of each cable.
  template <class Visit>
  void for_each_cable(const Fabric& fabric, Visit visit) const;

  Fabric fabric_;
  std::vector<std::uint32_t> node_of_switch_, node_below_switch_;
};

}  // namespace fabricheck
