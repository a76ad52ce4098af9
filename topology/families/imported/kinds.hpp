// The kinds of switch and cable that an import may have: those of trees, and those of dragonflies.
#pragma once

#include "topology/families/clos/kinds.hpp"
#include "topology/families/dragonfly/kinds.hpp"

namespace fabricheck {

inline constexpr std::array<Tier, 5> imported_tiers{Tier::endpoint, leaf_spine_cable, spine_core_cable, Tier::local,
                                                    global_cable};

}  // namespace fabricheck
