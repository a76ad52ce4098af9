// Dragonflies (Kim, Dally, Scott and Abts, ISCA 2008): groups of switches, each pair of groups joined by an arc.
#pragma once

#include "topology/fabric.hpp"
#include "topology/routing/paths.hpp"
#include "topology/sizing.hpp"

namespace fabricheck {

// The switches of one group. All-to-all is a grid of one row. In a leaf-spine group the leaves come first.
struct GroupLayout {
  explicit GroupLayout(const DragonflySpec& spec);

  // Of a switch in a grid.
  [[nodiscard]] Count local_ports() const {
    return product(columns - 1, links_in_row) + product(rows - 1, links_in_column);
  }

  bool leaf_spine;
  Count rows, columns, links_in_row, links_in_column;
  Count links_per_pair;  // from a leaf to a spine
  Count switches;
  Count with_endpoints;  // the first so many switches
  Count with_globals;    // the last so many

  // Whose keys describe this switch.
  [[nodiscard]] Role model_of(Count number) const {
    return leaf_spine ? (number < with_endpoints ? Role::leaf : Role::spine) : Role::router;
  }
};

// With its groups and its links per arc worked out. Throws if the global ports cannot join the groups.
DragonflySpec settled(DragonflySpec dragonfly, const FabricSpec& spec);

// How the switches of a group use their ports. Throws, with what would fit, if they have too few.
struct PortBudget {
  SwitchModel lower, upper;  // those with endpoints, and those with global ports; the same but in a leaf-spine group
  std::vector<std::string> sentences;
};
PortBudget budget_ports(const DragonflySpec& dragonfly, const FabricSpec& spec);

}  // namespace fabricheck
