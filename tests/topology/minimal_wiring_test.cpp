// `wiring: minimal`, and the shortest paths that route it.
#include <gtest/gtest.h>

#include <set>

#include "common/random.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fabrics.hpp"
#include "topology/census.hpp"
#include "topology/family.hpp"
#include "topology/routing/route_state.hpp"
#include "topology/routing/shortest_paths.hpp"

namespace fabricheck::test {
namespace {

FabricSpec seeded_tree(std::uint64_t seed) {
  Random random(seed);
  return (seed % 4 < 2 ? random_tree : random_mixed_tree)(
      [&random](Count low, Count high) { return low + random.below(high - low + 1); });
}

// Calls `visit(from, to)` for the first endpoint of each leaf and one endpoint of each other leaf that it should reach.
template <class Visit>
void for_pairs_of_leaves(const Fabric& fabric, Random random, Visit visit) {
  std::vector<std::vector<EndpointId>> leaves(fabric.switches().size());
  for (const EndpointId endpoint : IdRange<EndpointId>(0, fabric.endpoints().size())) {
    leaves[fabric.switch_index(fabric.switch_of(endpoint))].push_back(endpoint);
  }
  std::erase(leaves, std::vector<EndpointId>());
  for (const std::vector<EndpointId>& from : leaves) {
    for (const std::vector<EndpointId>& to : leaves) {
      const bool apart = fabric.network_of(from[0]) != fabric.network_of(to[0]);
      if (from != to && !apart && !testing::Test::HasFailure()) visit(from[0], to[random.below(to.size())]);
    }
  }
}

std::vector<LinkId> deterministic_links(const Network& network, Paths& paths, EndpointId from, EndpointId to) {
  RouteState route(network);
  route.begin(paths, {.source = from, .destination = to});
  std::vector<LinkId> links;
  for (NextHop hop{no_link, route.start()}; !route.has_arrived(hop.next); links.push_back(hop.link))
    hop = route.deterministic_hop(hop.next);
  return links;
}

void expect_up_then_down(const Fabric& fabric, const std::vector<LinkId>& links, EndpointId from, EndpointId to) {
  VertexId at = fabric.switch_of(from);
  for (std::size_t hop = 0; hop < links.size(); ++hop) {
    ASSERT_EQ(fabric.source(links[hop]), at);
    at = fabric.target(links[hop]);
    EXPECT_EQ(fabric.vertex(at).level, 1 + std::min(hop + 1, links.size() - hop - 1));
  }
  EXPECT_EQ(at, fabric.switch_of(to));
}

// Either the fabric is the formula's and every two leaves have a route, or no wiring could give each leaf an uplink.
void expect_wired_or_refused(FabricSpec spec) {
  tree_of(spec).wiring = Wiring::minimal;
  SCOPED_TRACE(describe(spec));
  const Parts formula = size_fabric(spec).formula;
  if (formula[spine_switch] > 0 && formula[leaf_spine_cable] < formula[leaf_switch]) {
    EXPECT_TRUE(fails_with(Status::bad_input, "some leaf would have no uplink", [&] { build_fabric(spec); }));
    return;
  }
  const Network network(spec, build_fabric(spec));
  const Fabric& fabric = network.fabric;
  EXPECT_TRUE(take_census(fabric) == formula);
  for (const LinkId link : fabric.network_links()) {
    if (!fabric.is_endpoint(fabric.source(link))) {
      ASSERT_LE(fabric.port(link), fabric.ports_of(fabric.source(link)));
    }
  }

  const std::unique_ptr<Paths> paths = spec.family->paths(spec, fabric);
  for_pairs_of_leaves(fabric, Random(1), [&](EndpointId from, EndpointId to) {
    Choices first;
    paths->offer({fabric.switch_of(from)}, Destination(fabric, to), first);
    ASSERT_GT(first.size(), 0U) << "no route from endpoint " << index(from) << " to " << index(to);
    expect_up_then_down(fabric, deterministic_links(network, *paths, from, to), from, to);
  });
}

TEST(MinimalWiring, RandomTreesHaveTheFormulasPartsAndRealRoutes) {
  for (std::uint64_t seed = 0; seed < 300 && !HasFailure(); ++seed) expect_wired_or_refused(seeded_tree(seed));
}

// Many rails of few servers: a leaf has one or two uplinks, and they do not all fit under one spine.
TEST(MinimalWiring, NearlyEmptyLeavesStillMeet) {
  for (const Count rails : {3U, 8U, 12U}) {
    for (const double leaf_ratio : {0.5, 1.0, 2.0}) {
      for (const double spine_ratio : {0.5, 1.0, 3.0}) {
        FabricSpec spec = superpod(1);
        spec.server = {rails, rails};
        spec.default_switch.ports = 8;
        spec.parameters =
            TreeSpec{.tiers = 3, .leaf_oversubscription = leaf_ratio, .spine_oversubscription = spine_ratio};
        const Count most = rails * 2 <= 16 ? 4 : 2;  // at 1:2 the tree holds 16 leaves of 2 endpoints
        for (tree_of(spec).servers = 1; tree_of(spec).servers <= most; ++tree_of(spec).servers)
          expect_wired_or_refused(spec);
      }
    }
  }
}

// Six leaves with nine uplinks need five spines, and no spine has more than two of the leaves.
TEST(MinimalWiring, LeavesOfTheLastPodMeetAtACore) {
  FabricSpec spec = superpod(3);
  spec.server = {3, 3};
  spec.default_switch.ports = 4;
  expect_wired_or_refused(spec);
}

TEST(MinimalWiring, FullTreesAreAsEvenAsEvenWiring) {
  // k = 8 at its largest: 32 leaves in 8 pods. Each leaf has 4 spines, and each core one cable to every pod.
  FabricSpec spec = fat_tree(128, 8);
  tree_of(spec).wiring = Wiring::minimal;
  const Fabric fabric = build_fabric(spec);
  for (const VertexId vertex : fabric.switches()) {
    std::set<VertexId> peers;
    for (const LinkId link : fabric.links(vertex)) peers.insert(fabric.target(link));
    EXPECT_EQ(peers.size(), 8U) << fabric.name(vertex);
  }
}

TEST(ShortestPaths, TheUsualRouteOfAnEvenTreeIsDModK) {
  for (std::uint64_t seed = 0; seed < 100 && !HasFailure(); ++seed) {
    const FabricSpec spec = seeded_tree(seed);
    SCOPED_TRACE(describe(spec));
    const Network network(spec, build_fabric(spec));
    const std::unique_ptr<Paths> even = spec.family->paths(spec, network.fabric);
    ShortestPaths shortest(network.fabric,
                           seed % 2 == 0 ? ShortestPaths::Turns::up_then_down : ShortestPaths::Turns::any);
    for_pairs_of_leaves(network.fabric, Random(seed), [&](EndpointId from, EndpointId to) {
      EXPECT_EQ(deterministic_links(network, shortest, from, to), deterministic_links(network, *even, from, to))
          << "from endpoint " << index(from) << " to " << index(to);
    });
  }
}

}  // namespace
}  // namespace fabricheck::test
