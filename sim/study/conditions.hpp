// Checks an experiment's routing, faults and neighbours for the commands that replay nothing, so that they refuse
// what `run` would.
#pragma once

#include "sim/study/scenario.hpp"

namespace fabricheck {

// Uses the scenario's graph if that is built already, and otherwise checks what the closed forms can tell.
void require_conditions(Scenario& scenario);

// Throws if a late rank is not among so many.
void require_late_ranks(const Experiment& experiment, Count ranks);

// Throws if a neighbour on so many accelerators would have nobody to send to.
void require_two_ranks(const NeighbourSpec& neighbour, Count ranks);

}  // namespace fabricheck
