#include "topology/families/clos/wiring.hpp"

namespace fabricheck {
namespace {

// Each rail fills one leaf at a time, so the leaves of a block of servers stand next to each other. Returns the leaves
// of each network.
std::vector<std::vector<Lower>> fill_leaves(FabricBuilder& builder, const ClosShape& shape, Count plane) {
  const std::uint32_t rails = narrow(shape.rails / shape.planes);
  std::vector<std::vector<Lower>> networks(shape.networks / shape.planes);
  std::vector<std::size_t> open_leaf(rails, SIZE_MAX);
  const std::uint32_t endpoints = narrow(shape.endpoints() / shape.planes);
  for (std::uint32_t number = 0; number < endpoints; ++number) {
    const std::uint32_t rail = number % rails;
    std::vector<Lower>& leaves = networks[networks.size() > 1 ? rail : 0];
    if (open_leaf[rail] == SIZE_MAX || leaves[open_leaf[rail]].cables_below == shape.leaf.down) {
      open_leaf[rail] = leaves.size();
      leaves.push_back({builder.add_switch(leaf_switch)});
    }
    Lower& leaf = leaves[open_leaf[rail]];
    builder.connect(EndpointId{narrow(number * shape.planes + plane)}, {leaf.vertex, narrow(++leaf.cables_below)});
  }
  return networks;
}

}  // namespace

Fabric ClosFamily::build(const FabricSpec& spec) const {
  const ClosShape shape = clos_shape(spec);
  FabricBuilder builder(spec, Servers(tree_of(spec).servers, spec),
                        {.rails = shape.rails > shape.planes, .isolated_rails = shape.networks > shape.planes});
  const auto wire = tree_of(spec).wiring == Wiring::even ? wire_evenly : wire_minimally;
  for (Count plane = 0; plane < shape.planes; ++plane) {
    for (const std::vector<Lower>& leaves : fill_leaves(builder, shape, plane)) {
      if (shape.tiers > 1) wire(builder, shape, leaves);
    }
  }
  return std::move(builder).finish();
}

}  // namespace fabricheck
