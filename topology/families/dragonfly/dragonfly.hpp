// Dragonflies (Kim, Dally, Scott and Abts, ISCA 2008): groups of switches, each pair of groups joined by an arc.
#pragma once

#include "topology/families/clos/kinds.hpp"
#include "topology/families/dragonfly/kinds.hpp"
#include "topology/families/dragonfly/spec.hpp"
#include "topology/family.hpp"

namespace fabricheck {

class DragonflyFamily final : public Family {
 public:
  [[nodiscard]] std::vector<std::string> names() const override { return {"dragonfly"}; }
  [[nodiscard]] Kinds kinds() const override { return {{}, {Tier::endpoint, Tier::local, global_cable}}; }
  [[nodiscard]] KeySection keys() const override;
  void read(KeyReader& keys, FabricSpec& spec) const override;
  [[nodiscard]] Sizing size(const FabricSpec& spec) const override;
  [[nodiscard]] Fabric build(const FabricSpec& spec) const override;
  [[nodiscard]] std::unique_ptr<Paths> paths(const FabricSpec& spec, const Fabric& fabric) const override;
};

const Family* dragonfly_family();

inline const DragonflySpec& dragonfly_of(const FabricSpec& spec) {
  return std::any_cast<const DragonflySpec&>(spec.parameters);
}
inline DragonflySpec& dragonfly_of(FabricSpec& spec) { return std::any_cast<DragonflySpec&>(spec.parameters); }

// The switches of one group. All-to-all is a grid of one row. In a leaf-spine group the leaves come first.
struct GroupLayout {
  explicit GroupLayout(const DragonflySpec& spec);

  // The ports by which a switch in a grid reaches its group.
  [[nodiscard]] Count local_ports() const {
    return product(columns - 1, links_in_row) + product(rows - 1, links_in_column);
  }

  bool leaf_spine;
  Count rows, columns, links_in_row, links_in_column;
  Count links_per_pair;  // from a leaf to a spine
  Count switches;
  Count with_endpoints;  // the first so many switches
  Count with_globals;    // the last so many

  // The role whose keys describe this switch.
  [[nodiscard]] Role model_of(Count number) const {
    return leaf_spine ? (number < with_endpoints ? leaf_switch : spine_switch) : Role::router;
  }
};

// Works out the groups and the links per arc. Throws if the global ports cannot join the groups.
DragonflySpec settled(DragonflySpec dragonfly, const FabricSpec& spec);

// How the switches of a group use their ports. Throws, with what would fit, if they have too few.
struct PortBudget {
  SwitchModel lower, upper;  // those with endpoints, and those with global ports; the same but in a leaf-spine group
  std::vector<std::string> sentences;
};
PortBudget budget_ports(const DragonflySpec& dragonfly, const FabricSpec& spec);

}  // namespace fabricheck
