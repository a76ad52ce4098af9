// The switches and cables of trees. Imports and the leaf-spine groups of dragonflies use them too.
#pragma once

#include "topology/kinds.hpp"

namespace fabricheck {

inline constexpr SwitchKind leaf_switch{.name = "leaf",
                                        .level = 1,
                                        .is_in_tree = true,
                                        .fabrics = "trees, imports and leaf-spine groups",
                                        .designed_fabrics = "trees and leaf-spine groups"};
inline constexpr SwitchKind spine_switch{.name = "spine",
                                         .level = 2,
                                         .is_in_tree = true,
                                         .fabrics = leaf_switch.fabrics,
                                         .designed_fabrics = leaf_switch.designed_fabrics};
inline constexpr SwitchKind core_switch{
    .name = "core", .level = 3, .is_in_tree = true, .fabrics = "trees and imports", .designed_fabrics = "trees"};

inline constexpr CableKind leaf_spine_cable{.name = "leaf-spine",
                                            .span = CableSpan::between_levels,
                                            .level = 1,
                                            .medium = Medium::pluggable,
                                            .meaning = "From leaf to spine",
                                            .fabrics = "fat trees and rail-optimised fabrics, and imports"};
inline constexpr CableKind spine_core_cable{.name = "spine-core",
                                            .span = CableSpan::between_levels,
                                            .level = 2,
                                            .medium = Medium::pluggable,
                                            .below = &leaf_spine_cable,
                                            .meaning = "From spine to core",
                                            .fabrics = leaf_spine_cable.fabrics};

// The switches of each level from the bottom up, and the cables below each.
inline constexpr std::array<Role, 3> tree_roles{leaf_switch, spine_switch, core_switch};
inline constexpr std::array<Tier, 3> tree_tiers{Tier::endpoint, leaf_spine_cable, spine_core_cable};

}  // namespace fabricheck
