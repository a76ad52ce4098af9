// Fat trees and rail-optimised fabrics: folded Clos networks of one to three tiers.
#pragma once

#include "topology/families/clos/kinds.hpp"
#include "topology/families/clos/spec.hpp"
#include "topology/family.hpp"

namespace fabricheck {

class ClosFamily final : public Family {
 public:
  [[nodiscard]] std::vector<std::string> names() const override { return {"fat-tree", "rail-optimised"}; }
  [[nodiscard]] Kinds kinds() const override {
    return {{tree_roles.begin(), tree_roles.end()}, {tree_tiers.begin(), tree_tiers.end()}};
  }
  [[nodiscard]] KeySection keys() const override;
  void read(KeyReader& keys, FabricSpec& spec) const override;
  [[nodiscard]] Sizing size(const FabricSpec& spec) const override;
  [[nodiscard]] Fabric build(const FabricSpec& spec) const override;
  [[nodiscard]] std::unique_ptr<Paths> paths(const FabricSpec& spec, const Fabric& fabric) const override;
};

const Family* clos_family();

inline const TreeSpec& tree_of(const FabricSpec& spec) { return std::any_cast<const TreeSpec&>(spec.parameters); }
inline TreeSpec& tree_of(FabricSpec& spec) { return std::any_cast<TreeSpec&>(spec.parameters); }

// How the switches of one role use their ports.
struct SwitchUse {
  SwitchModel model{};
  Count down = 0, up = 0;  // cables; the top tier has none up, and a tier that is not there has none at all
  Bandwidth below{}, above{};

  // The bandwidth down over the bandwidth up.
  [[nodiscard]] double ratio() const {
    return up == 0 ? 1 : real(down) / real(up) * (below.bytes_per_second / above.bytes_per_second);
  }
};

// The use in a tree of so many tiers. Throws, with what would fit, if the cables do not fit the switch.
SwitchUse use_of_switch(const FabricSpec& spec, Role role, Count tiers);

// How the switches' ports are used, and in how many tiers. It says nothing of how many switches there are.
struct ClosShape {
  Count tiers = 0;
  SwitchUse leaf{}, spine{}, core{};
  Count planes = 1;
  Count rails = 1;     // sets of endpoints that no leaf mixes, in all the planes; port j is in set j mod this
  Count networks = 1;  // that no cable joins: one for each plane, or for each of those sets
  Count rail_endpoints = 0;

  [[nodiscard]] Count endpoints() const { return rails * rail_endpoints; }
  [[nodiscard]] Count radix() const { return static_cast<Count>(leaf.model.radix_at(leaf.below)); }

  // Whether it has one model of switch and one speed, and leaves no port spare.
  [[nodiscard]] bool is_uniform() const;
};

// Throws, with the most that fits and what would help, if the endpoints are too many.
ClosShape clos_shape(const FabricSpec& spec);

// What stands above the leaves of one network.
struct UpperTiers {
  Count leaf_spine_links = 0, spines = 0, spine_core_links = 0, cores = 0;
};
UpperTiers upper_tiers_by_formula(const ClosShape& shape);

}  // namespace fabricheck
