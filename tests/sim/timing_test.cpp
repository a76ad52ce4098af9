#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "common/random.hpp"
#include "common/time_queue.hpp"
#include "sim/execute/memory_order.hpp"
#include "sim/network/flow/alone.hpp"
#include "tests/support/solvers.hpp"

namespace fabricheck::test {
namespace {

std::vector<std::uint32_t> pop(TimeQueue& queue) {
  std::vector<std::uint32_t> items;
  queue.pop([&items](std::uint32_t item) { items.push_back(item); });
  return items;
}

TEST(TimeQueue, GivesTheEarliestItemsInOrderOfArrival) {
  TimeQueue queue;
  std::uint32_t item = 0;
  for (const double time : {2.0, 0.0, 2.0, 0.0, 0.0}) queue.push(time, item++);
  EXPECT_EQ(queue.next_time(), 0);
  EXPECT_EQ(pop(queue), (std::vector<std::uint32_t>{1, 3, 4}));

  queue.push(0, 5);  // a time that has been popped
  EXPECT_EQ(pop(queue), std::vector<std::uint32_t>{5});
  EXPECT_EQ(queue.next_time(), 2);
  EXPECT_EQ(pop(queue), (std::vector<std::uint32_t>{0, 2}));
  EXPECT_EQ(queue.next_time(), never);
}

// There are more times than the queue has room to remember, and buckets are used again as it goes.
TEST(TimeQueue, KeepsOrderAndLosesNothingAmongManyTimes) {
  constexpr std::uint32_t count = 20'000;
  TimeQueue queue;
  std::map<double, std::vector<std::uint32_t>> expected;
  Random random(1);
  for (std::uint32_t item = 0; item < count || !expected.empty(); ++item) {
    if (item < count) {
      const double time = 1e-7 * real(random.below(5000));
      queue.push(time, item);
      expected[time].push_back(item);
      if (item % 8 != 0) continue;
    }
    auto& [time, due] = *expected.begin();
    ASSERT_EQ(queue.next_time(), time);
    const std::vector<std::uint32_t> items = pop(queue);
    ASSERT_FALSE(items.empty());
    for (const std::uint32_t popped : items) ASSERT_EQ(std::erase(due, popped), 1U);
    if (due.empty()) expected.erase(expected.begin());
  }
  EXPECT_EQ(queue.next_time(), never);
}

// The visitor makes the pool of buckets grow, and so move, under the one that is being taken out.
TEST(TimeQueue, TakesNewItemsWhileGivingOldOnes) {
  std::vector<std::uint32_t> all(100);
  std::iota(all.begin(), all.end(), 0U);
  TimeQueue queue;
  for (const std::uint32_t item : all) queue.push(0, item);
  std::vector<std::uint32_t> seen;
  queue.pop([&](std::uint32_t item) {
    seen.push_back(item);
    queue.push(100 - item, item);
  });
  EXPECT_EQ(seen, all);
  EXPECT_EQ(queue.upcoming(3)[0], 96U);
  for (std::uint32_t item = 100; item-- > 0;) EXPECT_EQ(pop(queue), std::vector{item});
}

TEST(MemoryOrder, SortsLargeBatches) {
  for (const std::uint32_t count : {1000U, 1024U, 70'001U}) {
    std::vector<std::uint32_t> slots = Random(count).sample(count / 2, count);
    std::vector<std::uint32_t> sorted = slots;
    std::sort(sorted.begin(), sorted.end());
    MemoryOrder().sort(slots, count);
    EXPECT_EQ(slots, sorted);
  }
}

TEST(LargeVector, KeepsItsItemsAlignedAsItGrowsOntoHugePages) {
  LargeVector<std::uint64_t> numbers;
  for (std::uint64_t n = 0; n < 1'000'000; ++n) {
    numbers.push_back(n);
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(numbers.data()) % 64, 0U);
  }
  EXPECT_EQ(std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0}), 999'999ULL * 1'000'000 / 2);
}

double alone(const Traffic& traffic) {
  std::vector<double> latencies;
  for (const PlainFlow& flow : traffic.flows) latencies.push_back(flow.start);
  return time_alone(table_of(traffic), {0, narrow(latencies.size())}, latencies, traffic.capacities);
}

// Links of 10 and 2 B/s. The first flow has sent 10 of its 26 bytes at 1 s, when the second starts and is held to
// 2 B/s by its other link. At 8 B/s the first ends at 3 s; the second needs 1 s for every 2 bytes.
TEST(TimeAlone, FlowsWaitForTheirLatencyAndThenShare) {
  EXPECT_DOUBLE_EQ(alone({{10, 2}, {{{0}, 26, 0}, {{0, 1}, 6, 1}}}), 4);
  // With 2 bytes the second ends at 2 s, and the first has 8 bytes left for the whole link.
  EXPECT_DOUBLE_EQ(alone({{10, 2}, {{{0}, 26, 0}, {{0, 1}, 2, 1}}}), 2.8);
  EXPECT_DOUBLE_EQ(alone({{10}, {{{0}, 0, 1}, {{0}, 0, 3}}}), 3);
}

TEST(TimeAlone, AgreesWithTheReferenceSolver) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    Traffic traffic = random_traffic(seed);
    for (PlainFlow& flow : traffic.flows) flow.top_rate = never;  // flows that have one all start together
    const std::vector<double> ends = max_min_ends(traffic);
    const double last = *std::max_element(ends.begin(), ends.end());
    ASSERT_NEAR(alone(traffic), last, 1e-9 * last) << "seed " << seed;
  }
}

}  // namespace
}  // namespace fabricheck::test
