// Tori, meshes and twisted tori, of accelerators that forward.
#pragma once

#include "topology/family.hpp"

namespace fabricheck {

// Its sides are the spec's `coordinates`.
struct TorusSpec {
  bool wraps = true;
  bool is_twisted = false;  // going round a side of k then adds k to each coordinate of a side of 2k
};

inline const TorusSpec& torus_of(const FabricSpec& spec) { return std::any_cast<const TorusSpec&>(spec.parameters); }

// The port by which an accelerator reaches the next one along a dimension, or the one before.
constexpr std::uint32_t torus_port(std::size_t dimension, bool is_up) {
  return narrow(2 * dimension + (is_up ? 1 : 2));
}

// The shortest side that has cables.
inline Count short_side(const Grid& grid) {
  return std::ranges::min(grid.sides(), {},
                          [](Count side) { return side - 2; });  // a side of 1 wraps round to the largest
}

Sizing size_torus(const FabricSpec& spec);

}  // namespace fabricheck
