// What every solver must do, alone and under the replay. Links carry 50 GB/s, so 1 GB takes 20 ms.
#include <gtest/gtest.h>

#include "tests/support/fabrics.hpp"
#include "tests/support/replays.hpp"

namespace fabricheck::test {
namespace {

void expect_ends(const std::vector<double>& ends, const std::vector<double>& expected) {
  ASSERT_EQ(ends.size(), expected.size());
  for (std::size_t i = 0; i < ends.size(); ++i) EXPECT_NEAR(ends[i], expected[i], 1e-9 * expected[i]) << "flow " << i;
}

// A and B halve link 2 for 1 us. Then A, B and D have a third of it each, which leaves C two thirds of link 0: 30 ms.
// A and B are 0.5 us of the link ahead of D, which ends when link 2 has been busy for 60 ms.
// If its links have the latencies, SimGrid's default solver ends all four near 40 ms.
Traffic four_flows() {
  return {std::vector(5, 50e9), {{{3, 2}, 1e9, 1e-6}, {{4, 2}, 1e9, 1e-6}, {{0, 1}, 1e9, 2e-6}, {{0, 2}, 1e9, 2e-6}}};
}
std::vector<double> four_flow_ends() { return {60.0005e-3, 60.0005e-3, 30.002e-3, 60.001e-3}; }

TEST(ReferenceSolver, SolvesTheFourFlowCase) { expect_ends(max_min_ends(four_flows()), four_flow_ends()); }

class EverySolver : public testing::TestWithParam<NamedSolver> {
 protected:
  static ResultRow run(const Experiment& experiment) { return checked_replay(experiment, GetParam().make); }
};

TEST_P(EverySolver, SolvesTheFourFlowCase) { expect_ends(drain(four_flows(), GetParam().make), four_flow_ends()); }

TEST_P(EverySolver, AgreesWithTheReferenceUnderRandomContention) {
  for (std::uint64_t seed = 1; seed <= 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Traffic traffic = random_traffic(seed);
    expect_ends(drain(traffic, GetParam().make), max_min_ends(traffic));
  }
}

// A change then passes through many links, and through some of them more than once.
TEST_P(EverySolver, AgreesWithTheReferenceOnLongChainsOfBottlenecks) {
  for (std::uint64_t seed = 1; seed <= 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Traffic traffic = random_traffic(seed, 8);
    expect_ends(drain(traffic, GetParam().make), max_min_ends(traffic));
  }
}

// Two leaves, each with 4 endpoints and 2 uplinks: alpha is 1.9 us and beta 25 GB/s, so each of three steps is
// predicted at 40.0019 ms. Two stay in the leaf, at 1.3 us and 20 ms. The third has two flows on each uplink.
TEST_P(EverySolver, SplitsTheGapIntoItsCauses) {
  const ResultRow row = run(all_reduce_on(fat_tree(8, 6, 2), "recursive-doubling", 1'000'000'000));
  EXPECT_NEAR(row.prediction.time, 120.0057e-3, 1e-12);
  EXPECT_NEAR(row.simulated, 80.0045e-3, 1e-12);
  EXPECT_EQ(row.gap(Gap::schedule), 0);
  EXPECT_NEAR(row.gap(Gap::latency), -1.2e-6, 1e-12);
  EXPECT_NEAR(row.gap(Gap::bandwidth), -60e-3, 1e-12);
  EXPECT_NEAR(row.gap(Gap::contention), 20e-3, 1e-12);
  EXPECT_EQ(name_of(row.verdict()), "explained");
  EXPECT_EQ(row.transfers, 24U);
  EXPECT_EQ(row.peak_flows, 2U);
  EXPECT_EQ(row.bottleneck.value_or(""), "node0.0:1");  // 3 GB on each endpoint link, 2 GB on each uplink
}

// Ranks 0 to 4 share a leaf, 1.3 us apart, and rank 5 is 1.9 us from them. After the fold come 1-3 and 4-5, then 1-4
// and 3-5, then the unfold. Lockstep pays for both far steps; otherwise 4-5 overlaps the fold.
TEST_P(EverySolver, LockstepWaitsForEveryRank) {
  FabricSpec fabric = fat_tree(6, 6, 5);
  tree_of(fabric).tiers = 2;
  Experiment experiment = all_reduce_on(fabric, "recursive-doubling", 0);
  EXPECT_NEAR(run(experiment).simulated, (1.3 + 1.3 + 1.9 + 1.3) * 1e-6, 1e-15);
  experiment.simulation.pacing = Pacing::lockstep;
  EXPECT_NEAR(run(experiment).simulated, (1.3 + 1.9 + 1.9 + 1.3) * 1e-6, 1e-15);
}

// Six steps of 250 MB over three ports, at 1.3 us and 5/3 ms. In three of them 250 MB are reduced at 1 TB/s.
TEST_P(EverySolver, StripesOverPortsAndPaysForReducing) {
  FabricSpec fabric = fat_tree(4, 64);
  fabric.server.ports = 3;
  Experiment experiment = all_reduce_on(fabric, "ring", 1'000'000'000);
  experiment.job.reduce_rate = Bandwidth{1e12};
  const ResultRow row = run(experiment);
  EXPECT_NEAR(row.simulated, 7.8e-6 + 10e-3 + 0.75e-3, 1e-12);
  EXPECT_EQ(name_of(row.verdict()), "match");
}

INSTANTIATE_TEST_SUITE_P(Product, EverySolver, testing::ValuesIn(product_solvers()), testing::PrintToStringParamName());

}  // namespace
}  // namespace fabricheck::test
