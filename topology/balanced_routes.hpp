// Static routes for a graph that has no rule for them, balanced as by OpenSM's SSSP (Hoefler, Schneider and Lumsdaine,
// Hot Interconnects 2009). Each destination in turn takes the tree of shortest paths that has the least load so far,
// and adds its own load. Later passes take a destination's load away again and choose anew.
#pragma once

#include <span>
#include <vector>

#include "topology/fabric.hpp"

namespace fabricheck {

class BalancedRoutes {
 public:
  BalancedRoutes() = default;

  // Over the links that have a capacity. Throws if the fabric is too large for that.
  BalancedRoutes(const Fabric& fabric, std::span<const double> capacities);

  [[nodiscard]] bool empty() const { return choices_.empty(); }

  // The switch must have a live way to the endpoint's, and be another.
  [[nodiscard]] LinkId next_link(const Fabric& fabric, VertexId at, EndpointId to) const {
    return fabric.links(at)[choices_[Count{index(to)} * fabric.switches().size() + fabric.switch_index(at)]];
  }

 private:
  std::vector<std::uint16_t> choices_;  // by endpoint and switch: which of the switch's links
};

}  // namespace fabricheck
