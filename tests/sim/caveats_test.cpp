// The check of a formula against its schedule: it passes for the catalogue, and fails for planted faults.
#include <gmock/gmock.h>

#include "collectives/ring_steps.hpp"
#include "collectives/workloads/collective/workload.hpp"
#include "common/random.hpp"
#include "sim/study/study.hpp"
#include "tests/support/fabrics.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/replays.hpp"

namespace fabricheck::test {
namespace {

StudyResult run_in_process(Experiment experiment, const Algorithm& algorithm) {
  experiment.job.workloads = {collective_workload(algorithm, experiment.job.workloads.at(0)->size())};
  experiment.simulation.engine = "flow";
  Scenario scenario(experiment);
  return run_experiment(scenario, {.isolates_flow_engine = false});
}

void expect_mismatch(const Algorithm& planted, Count ranks, Bytes size) {
  const StudyResult result = run_in_process(all_reduce_on(fat_tree(ranks, 64), "ring", size), planted);
  EXPECT_EQ(result.status(), Status::check_failed);
  EXPECT_EQ(result.rows[0].verdict(), Verdict::mismatch);
  ASSERT_EQ(result.rows[0].remarks.size(), 1U);
  EXPECT_THAT(result.rows[0].remarks[0].text, testing::HasSubstr("the formula or the schedule is wrong"));
  EXPECT_TRUE(result.ranking.fastest.empty());
}

TEST(Caveats, AWrongFormulaIsAMismatch) {
  Algorithm planted = all_reduce("ring");
  planted.predict = [](const JobShape& job, const CostModel& model, double m) {  // 2 p steps for 2 (p - 1)
    return ring_all_reduce_time(real(job.ranks), m, model.network) + 2 * model.network.alpha;
  };
  for (const Count ranks : {6U, 8U}) {
    for (const Bytes size : {7U, 1U << 30U}) expect_mismatch(planted, ranks, size);
  }
}

TEST(Caveats, AWrongScheduleIsAMismatch) {
  Algorithm planted = all_reduce("ring");
  planted.schedule = [](const JobShape& job, const CostModel&, Bytes) {
    return RingPhases::make(job, 0, 1);
  };  // it never gathers
  expect_mismatch(planted, 6, 7);

  // Ranks that are no power of two excuse only what the fold costs.
  planted = all_reduce("rabenseifner");
  planted.schedule = all_reduce("recursive-doubling").schedule;
  expect_mismatch(planted, 6, 1U << 20U);
}

TEST(Caveats, AnUndeclaredGapIsAMismatch) {
  Algorithm planted = all_reduce("recursive-doubling");
  planted.caveats = [](const JobShape&, const CostModel&, Bytes) { return Caveats(); };
  expect_mismatch(planted, 6, 1U << 20U);
}

TEST(Caveats, ATreeThatIsOverchargedForReducingIsAMismatch) {
  Algorithm planted = all_reduce("double-binary-tree");
  planted.predict = [](const JobShape& job, const CostModel& model, double m) {
    CostModel wrong = model;
    wrong.network.gamma *= 1.1;
    return all_reduce("double-binary-tree").predict(job, wrong, m);
  };
  FabricSpec fabric = fat_tree(12, 64);
  fabric.server = {4, 4};
  Experiment experiment = all_reduce_on(fabric, "ring", 1U << 26U);
  experiment.job.reduce_rate = from_gbps(40);
  EXPECT_EQ(run_in_process(experiment, planted).rows[0].verdict(), Verdict::mismatch);
  EXPECT_EQ(run_in_process(experiment, all_reduce("double-binary-tree")).rows[0].verdict(), Verdict::explained);
}

TEST(Caveats, HoldForEveryAlgorithmOnRandomJobs) {
  Random random(12);
  for (const Algorithm& algorithm : algorithm_catalogue()) {
    for (int trial = 0; trial < 200; ++trial) {
      FabricSpec fabric = fat_tree(1 + random.below(9), 64);
      fabric.server.accelerators = 1 + random.below(4);
      fabric.server.ports = 1 + random.below(fabric.server.accelerators);
      fabric.link_speed = from_gbps(random.below(2) == 0 ? 400 : 0.001);
      if (random.below(2) == 0 || algorithm.is_nccl()) fabric.scale_up = {from_gbps(900), {5e-7}};
      Experiment experiment = all_reduce_on(fabric, "ring", random.below(Count{1} << random.below(21)));
      if (random.below(2) == 0) experiment.job.reduce_rate = from_gbps(0.01);
      experiment.simulation.pacing = random.below(2) == 0 ? Pacing::lockstep : Pacing::rendezvous;
      experiment.job.placement.kind = PlacementSpec::Kind::random;
      experiment.job.placement.seed = random.below(1000);
      if (!algorithm.needs_even_domains)
        experiment.job.placement.ranks = 1 + random.below(tree_of(fabric).servers * fabric.server.accelerators);
      std::optional<Count>& ranks = experiment.job.placement.ranks;
      if (algorithm.name == "swing") ranks = std::bit_floor(ranks.value_or(1));
      const ResultRow row = run_in_process(experiment, algorithm).rows[0];
      ASSERT_NE(row.verdict(), Verdict::mismatch)
          << algorithm.name << ", trial " << trial << ": " << row.remarks[0].text;
    }
  }
}

}  // namespace
}  // namespace fabricheck::test
