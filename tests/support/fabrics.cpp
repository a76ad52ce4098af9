#include "tests/support/fabrics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "topology/family.hpp"

namespace fabricheck::test {
namespace {

constexpr Count max_random_endpoints = 400;

// Several ports for each accelerator, one, or fewer; and latencies that tell the tiers apart.
FabricSpec random_servers(const Draw& draw) {
  FabricSpec spec = default_experiment().fabric;
  const Count accelerators = draw(1, 4);
  spec.server = {accelerators, draw(0, 2) < 2 ? accelerators * draw(1, 2) : draw(1, accelerators)};
  if (draw(0, 1) == 1) spec.scale_up = ScaleUp{{450e9}, {1e-6}};
  for (const Tier tier : kinds_of().tiers) spec.cables[tier].latency = {real(draw(0, 9)) * 1e-8};
  return spec;
}

// Of a switch at a ratio of `halves` / 2.
Count ports_down(Count radix, Count halves, Rounding rounding) {
  return radix - (rounding == Rounding::up ? ceil_div(2 * radix, 2 + halves) : 2 * radix / (2 + halves));
}

void mix_hardware(FabricSpec& spec, const Draw& draw) {
  const auto speed = [&draw] { return from_gbps(std::array{100.0, 200.0, 300.0, 400.0, 800.0}.at(draw(0, 4))); };
  spec.link_speed = speed();
  for (const Tier tier : kinds_of().tiers) {
    if (tier != Tier::endpoint && draw(0, 1) == 1) spec.cables[tier].speed = speed();
  }
  for (const Role role : tree_roles) {
    if (draw(0, 1) == 0) continue;
    SwitchOverrides& own = spec.switch_overrides[role] = {draw(4, 24), Duration{real(draw(1, 9)) * 1e-7}};
    if (draw(0, 2) == 2) own.port_speed = speed();
  }
  if (spec.server.ports >= spec.server.accelerators) spec.server.ports *= spec.planes = draw(1, 3);
  if (spec.scale_up) spec.scale_up->domain = spec.server.accelerators * draw(1, 5);
}

// Fewer servers and more ports bring the next try nearer to fitting, whatever is drawn.
FabricSpec made_to_fit(FabricSpec spec) {
  for (;;) {
    try {
      size_fabric(spec);
      return spec;
    } catch (const Error&) {
      spec.default_switch.ports += 3;
      for (auto& [role, own] : spec.switch_overrides) own.ports = own.ports.value_or(0) + 3;
      if (auto* tree = std::any_cast<TreeSpec>(&spec.parameters)) {
        tree->servers = ceil_div(tree->servers, 2);
        if (spec.default_switch.ports > 40) tree->leaf = tree->spine = tree->core = {};
      }
    }
  }
}

}  // namespace

const Experiment& default_experiment() {
  static const Experiment experiment =
      read_experiment(parse_yaml("fabric: {kind: fat-tree, servers: 1}", {})).experiment;
  return experiment;
}

FabricSpec fat_tree(Count servers, Count radix, double oversubscription) {
  FabricSpec spec = default_experiment().fabric;
  spec.default_switch.ports = radix;
  tree_of(spec).servers = servers;
  tree_of(spec).leaf_oversubscription = oversubscription;
  return spec;
}

FabricSpec superpod(Count servers) {
  FabricSpec spec = fat_tree(servers, 64);
  tree_of(spec).has_rails = true;
  spec.server = {.accelerators = 8, .ports = 8};
  return spec;
}

FabricSpec dragonfly(Count groups, Count a, Count p, Count h, Count links_per_arc) {
  FabricSpec spec = default_experiment().fabric;
  spec.family = dragonfly_family();
  spec.parameters = DragonflySpec{.groups = groups,
                                  .switches = a,
                                  .endpoints_per_switch = p,
                                  .global_ports_per_switch = h,
                                  .links_per_arc = links_per_arc};
  return spec;
}

FabricSpec random_tree(const Draw& draw) {
  FabricSpec spec = random_servers(draw);
  TreeSpec& tree = tree_of(spec);
  const Count ports = spec.server.ports;
  const Count radix = spec.default_switch.ports = draw(std::max<Count>(4, ports), 16);
  const Count tiers = draw(1, 3);
  const Count leaf_halves = draw(1, 6);
  const Count spine_halves = draw(1, 6);
  const bool rails = draw(0, 1) == 1;
  tree.has_rails = rails;
  tree.leaf_oversubscription = real(leaf_halves) / 2;
  tree.spine_oversubscription = real(spine_halves) / 2;
  tree.rounding = draw(0, 1) == 0 ? Rounding::up : Rounding::down;
  tree.isolated_rails = rails && (tiers == 1 || draw(0, 1) == 1);
  if (tree.isolated_rails) spec.scale_up = ScaleUp{{450e9}, {1e-6}};
  if (draw(0, 3) < 3) tree.tiers = tiers;

  const Count down = tiers == 1 ? radix : ports_down(radix, leaf_halves, tree.rounding);
  const Count leaves = tiers == 1 ? 1 : radix * (tiers == 2 ? 1 : ports_down(radix, spine_halves, tree.rounding));
  const Count room = rails ? leaves / (tree.isolated_rails ? 1 : ports) * down : leaves * down / ports;
  tree.servers = draw(1, std::min(room, max_random_endpoints / ports));
  return spec;
}

FabricSpec random_dragonfly(const Draw& draw) {
  FabricSpec spec = random_servers(draw);
  spec.family = dragonfly_family();
  DragonflySpec& fly = spec.parameters.emplace<DragonflySpec>();
  fly.shape = static_cast<GroupShape>(draw(0, 2));
  Count with_endpoints = 0;
  Count gateways = 0;
  Count local_ports = 0;
  if (fly.shape == GroupShape::all_to_all) {
    with_endpoints = gateways = fly.switches = draw(1, 6);
    local_ports = fly.switches - 1;
  } else if (fly.shape == GroupShape::grid) {
    fly.rows = draw(1, 3);
    fly.columns = draw(1, 3);
    fly.links_in_row = draw(1, 2);
    fly.links_in_column = draw(1, 3);
    with_endpoints = gateways = fly.rows * fly.columns;
    local_ports = (fly.columns - 1) * fly.links_in_row + (fly.rows - 1) * fly.links_in_column;
  } else {
    with_endpoints = fly.leaves = draw(1, 4);
    gateways = fly.spines = draw(1, 4);
  }
  fly.global_ports_per_switch = draw(1, 4);
  fly.links_per_arc = draw(1, 4);
  fly.groups = draw(1, std::min<Count>(7, gateways * fly.global_ports_per_switch / fly.links_per_arc + 1));

  // The endpoints must make whole servers, which may straddle switches and groups.
  Count& down = fly.endpoints_per_switch = draw(1, 3);
  while (fly.groups * with_endpoints * down % spec.server.ports != 0) ++down;

  // No port to spare, so that one too many shows.
  spec.default_switch.ports = fly.shape == GroupShape::leaf_spine
                                  ? std::max(down + fly.spines, fly.leaves + fly.global_ports_per_switch)
                                  : down + local_ports + fly.global_ports_per_switch;
  return spec;
}

FabricSpec random_mixed_tree(const Draw& draw) {
  FabricSpec spec = random_tree(draw);
  mix_hardware(spec, draw);
  TreeSpec& tree = tree_of(spec);
  for (CableCounts* cables : {&tree.leaf, &tree.spine, &tree.core}) {
    if (draw(0, 2) == 2) cables->down = draw(2, 8);
    if (draw(0, 2) == 2) cables->up = draw(1, 5);
  }
  return made_to_fit(spec);
}

FabricSpec random_mixed_dragonfly(const Draw& draw) {
  FabricSpec spec = random_dragonfly(draw);
  mix_hardware(spec, draw);
  DragonflySpec& fly = dragonfly_of(spec);
  if (fly.shape != GroupShape::grid) fly.links_per_pair = draw(1, 3);
  return made_to_fit(spec);
}

std::string describe(const FabricSpec& spec) {
  const std::string common =
      fmt::format("{} of radix {}, {} accelerators and {} ports a server, scale-up {}, {} planes, domains of {}",
                  spec.family->names()[0], spec.default_switch.ports, spec.server.accelerators, spec.server.ports,
                  spec.scale_up.has_value(), spec.planes, spec.domain_size());
  if (spec.family == clos_family()) {
    const TreeSpec& tree = tree_of(spec);
    return fmt::format("{}: {} servers, tiers {}, {}:1 and {}:1 rounded {}, rails {}, isolated {}", common,
                       tree.servers, tree.tiers ? std::to_string(*tree.tiers) : "auto", tree.leaf_oversubscription,
                       tree.spine_oversubscription, tree.rounding == Rounding::up ? "up" : "down", tree.has_rails,
                       tree.isolated_rails);
  }
  const DragonflySpec& fly = dragonfly_of(spec);
  return fmt::format("{}: {} groups of shape {} (a {}; grid {} x {}, links {} and {}; {} + {}), p {}, h {}, L {}",
                     common, fly.groups, static_cast<int>(fly.shape), fly.switches, fly.rows, fly.columns,
                     fly.links_in_row, fly.links_in_column, fly.leaves, fly.spines, fly.endpoints_per_switch,
                     fly.global_ports_per_switch, fly.links_per_arc);
}

}  // namespace fabricheck::test
