// Chooses the number of tiers, and says what would help where the servers do not fit.
#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "topology/families/clos/clos.hpp"

namespace fabricheck {
namespace {

ClosShape shape_with(const FabricSpec& spec, Count tiers) {
  const TreeSpec& tree = tree_of(spec);
  ClosShape shape{tiers, use_of_switch(spec, leaf_switch, tiers), use_of_switch(spec, spine_switch, tiers),
                  use_of_switch(spec, core_switch, tiers), spec.planes};
  shape.rails = tree.has_rails ? spec.server.ports : spec.planes;
  shape.networks = tiers == 1 || tree.isolated_rails ? shape.rails : spec.planes;
  shape.rail_endpoints = tree.servers * spec.server.ports / shape.rails;
  return shape;
}

Count max_servers(const FabricSpec& spec, const ClosShape& shape) {
  const Count network_leaves = std::max<Count>(1, shape.spine.down) * std::max<Count>(1, shape.core.down);
  const Count rail_leaves =
      std::min(network_leaves / (shape.rails / shape.networks), max_sized_endpoints / shape.leaf.down + 1);
  return rail_leaves * shape.leaf.down / (spec.server.ports / shape.rails);
}

bool fits(const FabricSpec& spec, Count tiers) {
  try {
    return tree_of(spec).servers <= max_servers(spec, shape_with(spec, tiers));
  } catch (const Error&) {
    return false;
  }
}

std::optional<std::string> larger_switches(FabricSpec spec, const ClosShape& shape) {
  if (shape.is_uniform()) {
    spec.switch_overrides.clear();
    for (Count radix = std::bit_ceil(shape.radix() + 1); radix <= max_radix; radix *= 2) {
      spec.default_switch = {radix};
      if (fits(spec, shape.tiers)) return fmt::format("switches of radix {}", radix);
    }
  }
  // The top tier decides how many switches can stand below it.
  TreeSpec& tree = tree_of(spec);
  const Role top = tree_roles.at(shape.tiers - 1);
  std::optional<Count>& down = (top == leaf_switch ? tree.leaf : (top == spine_switch ? tree.spine : tree.core)).down;
  const bool is_given = down.has_value();
  spec.switch_overrides[top].port_speed = spec.speed(tree_tiers.at(shape.tiers - 1));
  spec.switch_overrides[top].ports = down = max_radix;
  if (!fits(spec, shape.tiers)) return std::nullopt;
  Count too_few = 0;
  for (Count step = max_radix / 2; step > 0; step /= 2) {
    down = too_few + step;
    if (!fits(spec, shape.tiers)) too_few += step;
  }
  return fmt::format("a {} with {} down{}", name_of(top), counted(too_few + 1, "cable"),
                     is_given ? fmt::format(" (fabric.{}.down)", name_of(top)) : "");
}

std::string remedies(const FabricSpec& spec, const ClosShape& shape) {
  std::vector<std::string> options;
  for (Count tiers = shape.tiers + 1; tiers <= 3 && options.empty(); ++tiers) {
    if (fits(spec, tiers)) options.push_back(fmt::format("tiers: {}", tiers));
  }
  FabricSpec isolated = spec;
  tree_of(isolated).isolated_rails = true;
  if (fits(isolated, shape.tiers)) options.emplace_back("spines: isolated");
  if (const std::optional<std::string> switches = larger_switches(spec, shape)) options.push_back(*switches);
  FabricSpec one_uplink = spec;
  tree_of(one_uplink).leaf_oversubscription = tree_of(one_uplink).spine_oversubscription = real(shape.radix() - 1);
  options.emplace_back(fits(one_uplink, shape.tiers) ? "more oversubscription" : "fewer servers");
  return join(options, ", or ");
}

}  // namespace

bool ClosShape::is_uniform() const {
  return std::ranges::all_of(std::array{leaf, spine, core}, [this](const SwitchUse& use) {
    return use.down == 0 ||
           (use.below == leaf.below && use.down + use.up == radix() && use.model.radix_at(leaf.below) == real(radix()));
  });
}

ClosShape clos_shape(const FabricSpec& spec) {
  const TreeSpec& tree = tree_of(spec);
  if (tree.servers > max_sized_endpoints / std::max(spec.server.ports, spec.server.accelerators)) {
    throw bad_key("fabric", counted(tree.servers, "server") + " are past the limit of 2^40 endpoints or accelerators");
  }
  const bool joins_rails = tree.has_rails && spec.server.ports > spec.planes && !tree.isolated_rails;
  ClosShape shape;
  for (Count tiers = tree.tiers.value_or(joins_rails ? 2 : 1); tiers <= tree.tiers.value_or(3); ++tiers) {
    // A switch may have the ports for its cables down only once faster uplinks have made its ports faster.
    const bool may_grow_faster =
        tiers < tree.tiers.value_or(3) && spec.speed(tree_tiers.at(tiers)) > spec.speed(tree_tiers.at(tiers - 1));
    if (may_grow_faster && !fits(spec, tiers)) continue;
    shape = shape_with(spec, tiers);
    if (tree.servers <= max_servers(spec, shape)) return shape;
  }
  const Count most = max_servers(spec, shape);
  throw bad_key(
      tree.tiers ? "fabric.tiers" : "fabric",
      fmt::format("{} do not fit in {} of {}: the most is {} ({}). It would help to use {}",
                  counted(shape.endpoints(), "endpoint"), counted(shape.tiers, "tier"),
                  shape.is_uniform() ? fmt::format("radix {}", shape.radix()) : "these switches",
                  counted(most * spec.server.ports, "endpoint"), counted(most, "server"), remedies(spec, shape)));
}

}  // namespace fabricheck
