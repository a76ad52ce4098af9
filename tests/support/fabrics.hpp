// Fabrics for tests. Whatever is not named has its default: 400 Gb/s, 1 us in a NIC and 300 ns in a switch.
#pragma once

#include <functional>
#include <string>

#include "sim/experiment/reader.hpp"
#include "topology/families/clos/clos.hpp"
#include "topology/families/dragonfly/dragonfly.hpp"

namespace fabricheck::test {

// A fat tree of one server, with every other key at its default.
const Experiment& default_experiment();

// One accelerator in each server, and the fewest tiers that suffice.
FabricSpec fat_tree(Count servers, Count radix, double oversubscription = 1);

// Eight rails of 64-port switches with shared spines.
FabricSpec superpod(Count servers);

// All-to-all groups of a switches, each with p endpoints and h global ports.
FabricSpec dragonfly(Count groups, Count a, Count p, Count h, Count links_per_arc);

// Gives a number from `low` to `high`, both included. RapidCheck can be behind it, or a seeded Random.
using Draw = std::function<Count(Count low, Count high)>;

// Fabrics of up to a few hundred endpoints that can be built, and in which every accelerator reaches every other.
FabricSpec random_tree(const Draw& draw);
FabricSpec random_dragonfly(const Draw& draw);

// The same with speeds by tier, switches by role, spare ports, planes and scale-up domains.
FabricSpec random_mixed_tree(const Draw& draw);
FabricSpec random_mixed_dragonfly(const Draw& draw);

// What the random fabrics vary, for a failure's message.
std::string describe(const FabricSpec& spec);

}  // namespace fabricheck::test
