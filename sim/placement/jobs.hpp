// Makes the job of one algorithm at one size, on the accelerators of a placement.
#pragma once

#include "sim/placement/placement.hpp"

namespace fabricheck {

// The shape of each of the placement's groups. Throws if they differ where that matters to the algorithm.
JobShape shape_of_groups(const Placement& placement, const PlacementSpec& spec, const Servers& servers,
                         std::span<const Algorithm> algorithms);

// The model with the line rate of the slowest of these accelerators. Only in an imported fabric can they differ.
CostModel on_ports_of(const Placement& placement, const Fabric& fabric, CostModel model);

// What a group of a program's ranks knows of where it runs. Inside one domain it is priced at the scale-up links.
struct GroupPlace {
  JobShape shape;
  CostModel model;
};
GroupPlace place_of_group(std::span<const Rank> members, const Placement& placement, const Fabric& fabric,
                          const CostModel& model);

Job make_job(const Algorithm& algorithm, Bytes size, const Placement& placement, const std::optional<Groups>& groups,
             const Fabric& fabric, const CostModel& model);

}  // namespace fabricheck
