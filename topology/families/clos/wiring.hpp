// The two ways to cable what stands above the leaves of one network.
#pragma once

#include <vector>

#include "topology/fabric_builder.hpp"
#include "topology/families/clos/clos.hpp"

namespace fabricheck {

// A switch that waits for its uplinks.
struct Lower {
  VertexId vertex;
  Count cables_below = 0;
};

// Every uplink of every leaf, equally to each spine of its pod. It never looks at the closed forms: it fills ports,
// and opens a switch when they run out. That is what makes comparing the two a check.
void wire_evenly(FabricBuilder& builder, const ClosShape& shape, const std::vector<Lower>& leaves);

// Just the parts that the formula lists, spread as evenly as they go while every two leaves keep an up-then-down path.
// Throws if it lists fewer uplinks than leaves.
void wire_minimally(FabricBuilder& builder, const ClosShape& shape, const std::vector<Lower>& leaves);

}  // namespace fabricheck
