#include <gmock/gmock.h>

#include <map>
#include <set>

#include "tests/support/errors.hpp"
#include "tests/support/fabrics.hpp"
#include "topology/fabric_builder.hpp"

namespace fabricheck::test {
namespace {

// Kinds are sorted by their names, and keys and faults find them by those.
TEST(Kinds, NoTwoInTheCatalogueShareAName) {
  std::map<std::string_view, std::set<const void*>> by_name;
  for (const Family* family : family_catalogue()) {
    const auto [roles, tiers] = family->kinds();
    for (const Role role : roles) by_name[role->name].insert(&role->name);
    for (const Tier tier : tiers) by_name[tier->name].insert(&tier->name);
    EXPECT_TRUE(tiers.at(0) == Tier::endpoint);
  }
  for (const auto& [name, kinds] : by_name) EXPECT_EQ(kinds.size(), 1U) << name;
}

TEST(Kinds, ATierHasTheSpeedOfTheNearestBelowThatWasGivenOne) {
  FabricSpec spec = fat_tree(8, 4);
  EXPECT_EQ(spec.speed(spine_core_cable).gbps(), 400);
  spec.cables[leaf_spine_cable].speed = from_gbps(800);
  EXPECT_EQ(spec.speed(spine_core_cable).gbps(), 800);
  EXPECT_EQ(spec.speed(Tier::endpoint).gbps(), 400);
  EXPECT_EQ(spec.speed(global_cable).gbps(), 400);
}

TEST(Kinds, TheBuilderRefusesThoseThatTheFamilyDoesNotList) {
  const FabricSpec spec = fat_tree(2, 4);
  FabricBuilder tree(spec, Servers(2, spec), {});
  const VertexId leaf = tree.add_switch(leaf_switch);
  EXPECT_TRUE(fails_with(Status::unfinished, "tiers", [&] { tree.connect({leaf, 1}, {leaf, 2}, global_cable); }));
  FabricBuilder fly(dragonfly(2, 1, 1, 1, 1), Servers(2, spec), {});
  EXPECT_TRUE(fails_with(Status::unfinished, "roles", [&] { fly.add_switch(core_switch); }));
}

}  // namespace
}  // namespace fabricheck::test
