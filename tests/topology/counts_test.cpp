#include "sim/analysis/counts.hpp"

#include <gmock/gmock.h>

#include "tests/support/errors.hpp"
#include "tests/support/fabrics.hpp"
#include "topology/census.hpp"
#include "topology/fabric_builder.hpp"
#include "topology/family.hpp"

namespace fabricheck::test {
namespace {

// Endpoints, leaves, spines, cores, leaf-spine links and spine-core links.
using TreeCounts = std::array<Count, 6>;

TreeCounts tree_counts(const Parts& p) {
  return {p[Role::endpoint], p[leaf_switch], p[spine_switch], p[core_switch], p[leaf_spine_cable], p[spine_core_cable]};
}

CountsCheck counts_check(const FabricSpec& spec, const Fabric& fabric) {
  return check_counts(take_census(fabric), size_fabric(spec), spec);
}

// Source: NVIDIA's DGX SuperPOD reference architectures for H100 and B200, the compute fabric's component counts.
// The rows of 31 to 127 servers give one server's place to a management node.
TEST(Counts, EverySuperPodRowIsOnTheGraph) {
  const std::vector<std::pair<Count, TreeCounts>> published{
      {31, {248, 8, 4, 0, 256, 0}},
      {63, {504, 16, 8, 0, 512, 0}},
      {95, {760, 24, 16, 0, 768, 0}},
      {127, {1016, 32, 16, 0, 1024, 0}},
      {64, {512, 16, 8, 0, 512, 0}},
      {128, {1024, 32, 16, 0, 1024, 0}},
      {256, {2048, 64, 32, 0, 2048, 0}},
      {512, {4096, 128, 128, 64, 4096, 4096}},
      {1024, {8192, 256, 256, 128, 8192, 8192}},
      {2048, {16384, 512, 512, 256, 16384, 16384}},
  };
  for (const auto& [servers, counts] : published) {
    SCOPED_TRACE(servers);
    const FabricSpec spec = superpod(servers);
    const Parts census = take_census(build_fabric(spec));
    EXPECT_EQ(tree_counts(census), counts);
    // The formula gives a part-filled leaf fewer than its 32 uplinks.
    EXPECT_EQ(name_of(check_counts(census, size_fabric(spec), spec).verdict),
              servers % 32 == 0 ? "match" : "explained");
  }
}

// 760 links need ceil(760 / 64) = 12 spines, but a leaf's 32 uplinks divide equally only among 16.
TEST(Counts, NinetyFiveServersAreExplained) {
  const FabricSpec spec = superpod(95);
  EXPECT_EQ(tree_counts(size_fabric(spec).formula), (TreeCounts{760, 24, 12, 0, 760, 0}));
  const CountsCheck check = counts_check(spec, build_fabric(spec));
  EXPECT_EQ(name_of(check.verdict), "explained");
  EXPECT_THAT(testing::PrintToString(check.findings), testing::HasSubstr("16 spines where the formula counts 12"));
}

// Al-Fares, Loukissas and Vahdat, SIGCOMM 2008: k^3/4 hosts and links in each tier, k^2/2 + k^2/2 + k^2/4 switches.
TEST(Counts, FatTreeOf48Ports) {
  const FabricSpec spec = fat_tree(27648, 48);
  const Parts census = take_census(build_fabric(spec));
  EXPECT_EQ(tree_counts(census), (TreeCounts{27648, 1152, 1152, 576, 27648, 27648}));
  EXPECT_EQ(as_number(value_of(parts_record(census, spec), "links")), 82944.0);
  EXPECT_EQ(name_of(check_counts(census, size_fabric(spec), spec).verdict), "match");
  EXPECT_TRUE(fails_with(Status::bad_input, "the most is 27,648", [] { size_fabric(fat_tree(27649, 48)); }));
}

// At 2:1, 64 / 3 uplinks are 22 or 21. So 430 endpoints take 11 leaves of 42 or 10 of 43, and ceil(430 x 22 / 42) or
// 430 x 21 / 43 links.
TEST(Counts, UplinksRoundEitherWay) {
  FabricSpec spec = fat_tree(430, 64, 2);
  EXPECT_EQ(tree_counts(size_fabric(spec).formula), (TreeCounts{430, 11, 4, 0, 226, 0}));
  tree_of(spec).rounding = Rounding::down;
  EXPECT_EQ(tree_counts(size_fabric(spec).formula), (TreeCounts{430, 10, 4, 0, 210, 0}));
}

// A rail of 40 endpoints takes two leaves of 32, or one of 64.
TEST(Counts, EachRailRoundsUpAlone) {
  FabricSpec spec = superpod(40);
  EXPECT_EQ(size_fabric(spec).formula[leaf_switch], 16U);
  tree_of(spec).tiers = 1;
  EXPECT_EQ(size_fabric(spec).formula[leaf_switch], 8U);
}

// Kim, Dally, Scott and Abts, ISCA 2008: p = h = 2 and a = 4 give a h + 1 = 9 groups.
TEST(Counts, BalancedDragonfly) {
  const FabricSpec spec = dragonfly(9, 4, 2, 2, 1);
  const Parts census = take_census(build_fabric(spec));
  EXPECT_EQ(census[Role::endpoint], 72U);
  EXPECT_EQ(census.switches(), 36U);
  EXPECT_EQ(census[Tier::local], 54U);
  EXPECT_EQ(census[global_cable], 36U);
  EXPECT_EQ(name_of(check_counts(census, size_fabric(spec), spec).verdict), "match");
  EXPECT_TRUE(fails_with(Status::bad_input, "the most is 9", [] { size_fabric(dragonfly(10, 4, 2, 2, 1)); }));
}

std::string global_peers(const Fabric& fabric, std::uint32_t switch_index) {
  std::string peers;
  for (const LinkId link : fabric.links(fabric.switches()[switch_index])) {
    if (fabric.link_class(link).tier == global_cable)
      peers += (peers.empty() ? "" : " ") + fabric.name(fabric.target(link));
  }
  return peers;
}

// Cable k from group i to j has the index n = k (g - 1) + (i - j - 1) mod g, on switch floor(n a / ((g - 1) L)).
TEST(Counts, GlobalLinksFormAPalmTree) {
  // Switch s leads 2s + 1 and 2s + 2 groups back, and arrives on switch 3 - s.
  const Fabric balanced = build_fabric(dragonfly(9, 4, 2, 2, 1));
  for (std::uint32_t at = 0; at < 36; ++at) {
    const std::uint32_t s = at % 4;
    const auto back = [&](std::uint32_t groups) {
      return "g" + std::to_string((at / 4 + 9 - groups) % 9) + "s" + std::to_string(3 - s);
    };
    EXPECT_EQ(global_peers(balanced, at), back(2 * s + 1) + " " + back(2 * s + 2));
  }
  // With g = 3 and L = 2, index n is on switch n. Group 0 has 0 and 2 for group 2, which has 1 and 3 for it.
  const Fabric doubled = build_fabric(dragonfly(3, 4, 1, 1, 2));
  const std::array<std::string, 4> peers{"g2s1", "g1s0", "g2s3", "g1s2"};
  for (std::uint32_t at = 0; at < 4; ++at) EXPECT_EQ(global_peers(doubled, at), peers.at(at));
}

// Eight endpoints on switches of 4 ports. The leaves are 0 to 3 and the spines 4 and 5.
class HandWired : public testing::Test {
 protected:
  CountsCheck check() {
    FabricBuilder builder(spec, Servers(8, spec), {});
    std::vector<Socket> sockets;
    for (int i = 0; i < 6; ++i) sockets.push_back({builder.add_switch(i < 4 ? leaf_switch : spine_switch), 0});
    const auto next_port = [&](std::uint32_t at) { return Socket{sockets[at].vertex, ++sockets[at].port}; };
    for (std::uint32_t i = 0; i < 8; ++i) builder.connect(EndpointId{i}, next_port(homes.at(i)));
    for (const auto& [from, to] : cables) builder.connect(next_port(from), next_port(to), leaf_spine_cable);
    return counts_check(spec, std::move(builder).finish());
  }

  void expect_mismatch(const std::string& finding) {
    const CountsCheck result = check();
    EXPECT_EQ(name_of(result.verdict), "mismatch");
    EXPECT_THAT(testing::PrintToString(result.findings), testing::HasSubstr(finding));
  }

  FabricSpec spec = fat_tree(8, 4);
  std::array<std::uint32_t, 8> homes{0, 0, 1, 1, 2, 2, 3, 3};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> cables{{0, 4}, {0, 5}, {1, 4}, {1, 5},
                                                              {2, 4}, {2, 5}, {3, 4}, {3, 5}};
};

TEST_F(HandWired, ByTheRuleIsAMatch) { EXPECT_EQ(name_of(check().verdict), "match"); }

TEST_F(HandWired, AMissingCableIsAMismatch) {
  cables.pop_back();
  expect_mismatch("leaf_spine_links is 7 on the graph and 8 by the rule");
}

TEST_F(HandWired, ACableBetweenLeavesIsAMismatchWhateverItsLabel) {
  cables.back() = {3, 2};
  expect_mismatch("leaf_spine_links is 7");
}

TEST_F(HandWired, AnEndpointOnASpineIsAMismatch) {
  homes.back() = 5;
  expect_mismatch("leaf_switches is 5");
}

TEST(Census, CablesOfTheWrongSpeedAreAMismatch) {
  FabricSpec faster = fat_tree(8, 4);
  const Fabric fabric = build_fabric(faster);
  faster.link_speed = from_gbps(800);
  EXPECT_EQ(name_of(counts_check(faster, fabric).verdict), "mismatch");
}

TEST(FabricBuilder, RefusesAPortWithTwoCablesAndAnEndpointWithNone) {
  const auto build = [](const std::vector<std::uint32_t>& ports) {
    const FabricSpec spec = fat_tree(2, 4);
    FabricBuilder builder(spec, Servers(2, spec), {});
    const VertexId leaf = builder.add_switch(leaf_switch);
    for (std::uint32_t i = 0; i < ports.size(); ++i) builder.connect(EndpointId{i}, {leaf, ports[i]});
    return std::move(builder).finish();
  };
  EXPECT_TRUE(fails_with(Status::unfinished, "two cables", [&] { build({1, 1}); }));
  EXPECT_TRUE(fails_with(Status::unfinished, "not cabled once", [&] { build({1}); }));
}

}  // namespace
}  // namespace fabricheck::test
