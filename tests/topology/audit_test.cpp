// The audit, on graphs that no wiring rule would make.
#include "topology/audit/audit.hpp"

#include <gmock/gmock.h>

#include "tests/support/fabrics.hpp"
#include "topology/fabric_builder.hpp"

namespace fabricheck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

// Four servers on two rails, with switches of 4 ports at 400 Gb/s. The leaves are 0 to 3 and the spines 4 and 5.
class Miswired : public testing::Test {
 protected:
  Miswired() { spec.server = {.accelerators = 2, .ports = 2}; }

  GraphAudit audit() {
    FabricBuilder builder(spec, Servers(4, spec), traits);
    std::vector<Socket> sockets;
    for (int i = 0; i < 6; ++i) sockets.push_back({builder.add_switch(i < 4 ? leaf_switch : spine_switch), 0});
    const auto next_port = [&](std::uint32_t at) { return Socket{sockets[at].vertex, ++sockets[at].port}; };
    for (std::uint32_t i = 0; i < 8; ++i) builder.connect(EndpointId{i}, next_port(homes.at(i)));
    for (const auto& [from, to] : cables) builder.connect(next_port(from), next_port(to), leaf_spine_cable);
    return audit_graph(std::move(builder).finish());
  }

  FabricSpec spec = fat_tree(4, 4);
  FabricTraits traits{.rails = true};
  std::array<std::uint32_t, 8> homes{0, 1, 0, 1, 2, 3, 2, 3};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> cables{{0, 4}, {0, 5}, {1, 4}, {1, 5},
                                                              {2, 4}, {2, 5}, {3, 4}, {3, 5}};
};

TEST_F(Miswired, NotAtAll) {
  const GraphAudit result = audit();
  EXPECT_TRUE(result.is_sound() && result.spines_reach_all_leaves);
  EXPECT_THAT(result.findings, ElementsAre());
  EXPECT_EQ(result.distances.value_or(Distances()).diameter, 2U);
  EXPECT_EQ(result.unused_ports, 0U);
  EXPECT_EQ(result.bisection_gbps, 4 * 400);
}

TEST_F(Miswired, APortBeyondTheRadix) {
  cables.emplace_back(3, 5);
  const GraphAudit result = audit();
  EXPECT_FALSE(result.ports_within_radix || result.is_sound());
  EXPECT_THAT(result.findings, ElementsAre("leaf 3 uses port 5 but has only 4", "spine 1 uses port 5 but has only 4",
                                           "leaf 3 is cabled unevenly, with 1 cable to some spines and 2 to others"));
  EXPECT_EQ(result.unused_ports, 0U);
}

// Two cables of 400G and two of 800G take three ports of 800G, and a spine's four of 800G take four.
TEST_F(Miswired, FastCablesTakeMoreOfASwitch) {
  spec.cables[leaf_spine_cable].speed = from_gbps(800);
  spec.switch_overrides[leaf_switch].ports = 3;
  EXPECT_TRUE(audit().is_sound());
  EXPECT_EQ(audit().unused_ports, 0U);
  spec.switch_overrides[leaf_switch] = {.ports = 5, .port_speed = from_gbps(400)};
  EXPECT_FALSE(audit().ports_within_radix);
}

TEST_F(Miswired, PlanesThatMeet) {
  spec.server = {.accelerators = 1, .ports = 2};
  spec.planes = 2;
  EXPECT_FALSE(audit().is_sound());
  EXPECT_THAT(audit().findings, Contains("cables join planes 0 and 1"));
  cables = {{0, 4}, {0, 4}, {2, 4}, {2, 4}, {1, 5}, {1, 5}, {3, 5}, {3, 5}};
  EXPECT_TRUE(audit().is_sound());
}

TEST_F(Miswired, SwappedRails) {
  std::swap(homes[6], homes[7]);
  const GraphAudit result = audit();
  EXPECT_FALSE(result.rails_unmixed || result.is_sound());
  EXPECT_THAT(result.findings, ElementsAre("leaf 2 mixes 2 rails", "leaf 3 mixes 2 rails"));
  traits.rails = false;
  EXPECT_TRUE(audit().is_sound());
}

TEST_F(Miswired, AMissingCable) {
  cables.pop_back();
  const GraphAudit result = audit();
  EXPECT_TRUE(result.is_sound());
  EXPECT_FALSE(result.spines_reach_all_leaves);
  EXPECT_THAT(result.findings, ElementsAre("leaf 3 reaches 1 of 2 spines"));
  EXPECT_EQ(result.unused_ports, 2U);
  EXPECT_EQ(result.bisection_gbps, 3 * 400);  // the uplinks of leaves 2 and 3
}

TEST_F(Miswired, TwoHalves) {
  cables = {{0, 4}, {0, 4}, {2, 4}, {2, 4}, {1, 5}, {1, 5}, {3, 5}, {3, 5}};
  const GraphAudit result = audit();
  EXPECT_FALSE(result.all_pairs_joined || result.is_sound());
  EXPECT_THAT(result.findings, Contains("no path joins node0.0 and node0.1"));
  EXPECT_EQ(result.bisection_gbps, 0);

  // Each half is one rail, so this is how isolated rails are wired. Each has 2 cables across its middle.
  traits.isolated_rails = true;
  EXPECT_TRUE(audit().is_sound());
  EXPECT_EQ(audit().bisection_gbps, 4 * 400);
}

TEST_F(Miswired, AnIsolatedRailInTwoPieces) {
  traits.isolated_rails = true;
  cables = {{0, 4}, {2, 4}, {1, 5}};
  EXPECT_THAT(audit().findings, Contains("no path joins node0.1 and node2.1"));
}

// The chain is leaf 1, leaf 2, spine 0, leaf 3, leaf 0. No numbering of servers or switches halves it at its middle.
TEST_F(Miswired, AChainWhoseNarrowestCutIsNoNaturalOne) {
  cables = {{1, 2}, {1, 2}, {2, 4}, {3, 4}, {0, 3}, {0, 3}};
  spec.default_switch.ports = 5;
  const GraphAudit result = audit();
  EXPECT_EQ(result.distances.value_or(Distances()).diameter, 4U);
  EXPECT_EQ(result.bisection_gbps, 400);
}

TEST(Findings, ALongListIsCutShort) {
  std::vector<std::string> findings;
  add_findings(findings, std::vector<std::string>(17, "odd"), "leaves are odd");
  EXPECT_THAT(findings, ElementsAre("odd", "odd", "odd", "odd", "13 more leaves are odd"));
}

}  // namespace
}  // namespace fabricheck::test
