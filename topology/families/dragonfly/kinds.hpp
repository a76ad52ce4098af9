// The cables between the groups of a dragonfly. Other families use them too.
#pragma once

#include "topology/kinds.hpp"

namespace fabricheck {

inline constexpr CableKind global_cable{.name = "global",
                                        .span = CableSpan::between_groups,
                                        .medium = Medium::aoc,
                                        .below = &Tier::local,
                                        .meaning = "Between groups",
                                        .fabrics = "dragonflies, Slim Flies, graphs and imports"};

}  // namespace fabricheck
