// The refusal of a job whose scale-up domains hold different numbers of ranks, by an algorithm that needs them equal.
#pragma once

#include <functional>

#include "sim/placement/placement.hpp"

namespace fabricheck {

// The error names the odd domains, and gives a host list without them. `fabric` is called only for that, and not for a
// packed job whose shape was worked out without a graph. `taken` is as for `place`.
void require_fit(const Algorithm& algorithm, const JobShape& shape, const PlacementSpec& spec,
                 const FabricSpec& hardware, const std::function<Fabric()>& fabric, const Placement& taken = {});

}  // namespace fabricheck
