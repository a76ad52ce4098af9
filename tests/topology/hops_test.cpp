// Policies as a packet model uses them: one hop at a time, with many packets under way.
#include <gmock/gmock.h>

#include "tests/support/fabrics.hpp"
#include "topology/breadth_first.hpp"
#include "topology/routing/router.hpp"

namespace fabricheck::test {
namespace {

struct Queues final : Congestion {
  [[nodiscard]] double load(LinkId link) const override { return busy.contains(link) ? 1 : 0; }

  std::set<LinkId> busy;
};

struct Packet {
  FlowIdentity flow;
  RouteHeader header;
  std::vector<LinkId> links{};
};

// One packet from each endpoint to the one `shift` further on. They take turns, a hop each.
std::vector<Packet> forward_in_turns(const Network& network, const RoutingSpec& spec, std::uint32_t shift,
                                     const Queues& queues) {
  const std::unique_ptr<Paths> paths = network.spec.family->paths(network.spec, network.fabric);
  const std::unique_ptr<Policy> made = find_policy(spec).make(network, spec);
  auto& policy = dynamic_cast<HopPolicy&>(*made);
  RouteState route(network);
  std::vector<Packet> packets;
  const std::uint32_t count = network.fabric.endpoints().size();
  for (std::uint32_t from = 0; from < count; ++from) {
    const std::uint32_t to = (from + shift) % count;
    route.begin(*paths, {AcceleratorId{from}, AcceleratorId{to}, EndpointId{from}, EndpointId{to}});
    packets.push_back({route.flow(), policy.start(route, queues)});
  }
  for (bool has_moved = true; std::exchange(has_moved, false);) {
    for (Packet& packet : packets) {
      route.begin(*paths, packet.flow);
      if (packet.header.has_arrived(route)) continue;
      const NextHop hop = policy.select(route, packet.header, queues);
      packet.header.position = hop.next;
      if (hop.link != no_link) packet.links.push_back(hop.link);
      has_moved = true;
    }
  }
  return packets;
}

TEST(HopPolicy, PacketsThatTakeTurnsFollowThePathsOfLoneFlows) {
  const FabricSpec fabric = dragonfly(5, 4, 2, 2, 2);
  const Network network(fabric, build_fabric(fabric));
  for (const char* policy : {"static", "ecmp", "valiant", "ugal", "adaptive"}) {
    const RoutingSpec spec{.policy = policy, .per = Per::flow};
    for (const Packet& packet : forward_in_turns(network, spec, 11, {})) {
      Router alone(network, spec);
      const std::vector<LinkId>& whole = alone.route(packet.flow.from, packet.flow.to, 0).links;
      EXPECT_EQ(packet.links, std::vector(whole.begin() + 1, whole.end() - 1)) << policy;
    }
  }
}

// Three groups of one switch form a triangle, so a minimal path has one link and a detour two.
TEST(HopPolicy, UgalAsksTheModelsCongestion) {
  const FabricSpec fabric = dragonfly(3, 1, 1, 2, 1);
  const Network network(fabric, build_fabric(fabric));
  Queues queues;
  const std::vector<LinkId> minimal =
      forward_in_turns(network, {.policy = "ugal", .per = Per::flow}, 1, queues).at(0).links;
  ASSERT_EQ(minimal.size(), 1U);
  queues.busy.insert(minimal[0]);
  const std::vector<Packet> packets = forward_in_turns(network, {.policy = "ugal", .per = Per::flow}, 1, queues);
  EXPECT_EQ(packets.at(0).links.size(), 2U);
  EXPECT_EQ(packets.at(1).links.size(), 1U);
}

// The vertices 0 to 4 form a line, and 5 stands alone.
TEST(BreadthFirst, GivesTheDistanceFromTheNearestStart) {
  std::vector<std::uint32_t> found{0, 4};
  std::vector<std::uint8_t> distances(6, UINT8_MAX);
  search_breadth_first(found, distances, [](std::uint32_t vertex, auto visit) {
    if (vertex > 0) visit(vertex - 1);
    if (vertex < 4) visit(vertex + 1);
  });
  EXPECT_THAT(found, testing::ElementsAre(0U, 4U, 1U, 3U, 2U));
  EXPECT_EQ(distances, (std::vector<std::uint8_t>{0, 1, 2, 1, 0, UINT8_MAX}));
}

}  // namespace
}  // namespace fabricheck::test
