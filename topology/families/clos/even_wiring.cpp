
#include "topology/families/clos/wiring.hpp"

namespace fabricheck {
namespace {

using Switches = std::vector<VertexId>;

// Uplink u of each lower switch goes to upper switch u mod n, whose ports fill one lower switch after another.
void cable_up(FabricBuilder& builder, const Switches& lowers, Count down, Count up, const Switches& uppers, Tier tier) {
  std::vector<std::uint32_t> ports_taken(uppers.size());
  for (const VertexId lower : lowers) {
    for (Count uplink = 0; uplink < up; ++uplink) {
      const std::size_t upper = uplink % uppers.size();
      builder.connect({lower, narrow(down + 1 + uplink)}, {uppers[upper], ++ports_taken[upper]}, tier);
    }
  }
}

// Opens top switches until each can take the same number of cables from every lower switch.
Switches open_top(FabricBuilder& builder, Role role, std::size_t lowers, Count up, Count room) {
  Switches top;
  do {
    top.push_back(builder.add_switch(role));
  } while (up % top.size() != 0 || up / top.size() * lowers > room);
  return top;
}

}  // namespace

void wire_evenly(FabricBuilder& builder, const ClosShape& shape, const std::vector<Lower>& leaves) {
  std::vector<Switches> pods;
  for (const Lower& leaf : leaves) {
    if (pods.empty() || pods.back().size() == shape.spine.down) pods.emplace_back();
    pods.back().push_back(leaf.vertex);
  }
  if (shape.tiers == 2) {
    const Switches spines = open_top(builder, spine_switch, leaves.size(), shape.leaf.up, shape.spine.down);
    cable_up(builder, pods.front(), shape.leaf.down, shape.leaf.up, spines, leaf_spine_cable);
    return;
  }

  // Spine j of every pod goes to the same cores.
  std::vector<Switches> spines_by_position(shape.leaf.up);
  for (const Switches& pod : pods) {
    Switches spines;
    for (Switches& peers : spines_by_position) peers.push_back(spines.emplace_back(builder.add_switch(spine_switch)));
    cable_up(builder, pod, shape.leaf.down, shape.leaf.up, spines, leaf_spine_cable);
  }
  for (const Switches& spines : spines_by_position) {
    const Switches cores = open_top(builder, core_switch, spines.size(), shape.spine.up, shape.core.down);
    cable_up(builder, spines, shape.spine.down, shape.spine.up, cores, spine_core_cable);
  }
}

}  // namespace fabricheck
