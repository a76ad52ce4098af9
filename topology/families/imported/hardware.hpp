// Turns the chips and links that a dump lists into the switches and cables that stand in the racks.
#pragma once

#include "topology/families/imported/inventory.hpp"

namespace fabricheck {

// Leaves out what carries no traffic between hosts, counts each switch's real ports, merges the planes of a switch, and
// marks the cables inside a director. It adds a finding for each.
void recognise_hardware(Inventory& inventory);

// Gives each chip of a switch that has several the same `chassis`, and every other device one of its own.
void find_chassis(Inventory& inventory);

// The chips of a chassis are parallel planes, which become one switch, or the leaves and spines of a director.
void join_chips(Inventory& inventory);

}  // namespace fabricheck
