// A solver that is wrong, stops or dies must never pass for a result.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/scheduler.hpp"
#include "sim/network/flow/audit.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fabrics.hpp"
#include "tests/support/replays.hpp"
#include "topology/family.hpp"

namespace fabricheck::test {
namespace {

// On one switch a ring shares no link.
ResultRow unshared_with(SolverFault fault) {
  return checked_replay(all_reduce_on(fat_tree(8, 64), "ring", 1'000'000'000), plain_solver(fault));
}

// In the last step, four flows leave each leaf by two uplinks.
ResultRow shared_with(SolverFault fault) {
  return checked_replay(all_reduce_on(fat_tree(8, 6, 2), "recursive-doubling", 1'000'000'000), plain_solver(fault));
}

void expect_audit_failure(const ResultRow& row, const std::string& words) {
  EXPECT_EQ(name_of(row.verdict()), "mismatch");
  EXPECT_THAT(row.remarks, testing::Contains(testing::Field(&Remark::text, testing::HasSubstr(words))));
}

TEST(Audit, PassesASoundSolver) {
  EXPECT_EQ(name_of(unshared_with({}).verdict()), "match");
  EXPECT_EQ(name_of(shared_with({}).verdict()), "explained");
}

// An error of 1e-7 is within the tolerance of a match, so only the audit can see it.
TEST(Audit, CatchesASolverThatIsTooFast) {
  for (const double speed : {2.0, 1 + 1e-7}) {
    expect_audit_failure(unshared_with({.speed = speed}), "node0.0:1 carried 1750000000 bytes");  // 14 x 125 MB
  }
  // The endpoints' links are half idle in the shared step, so only the uplinks show a small excess.
  expect_audit_failure(shared_with({.speed = 1 + 1e-7}), "leaf0:5 carried 2000000000 bytes");
}

TEST(Audit, CatchesASolverThatIsTooSlowWithNothingShared) {
  for (const double speed : {0.5, 1 - 1e-7}) {
    expect_audit_failure(unshared_with({.speed = speed}), "no link ever carried two transfers");
  }
}

TEST(Audit, CatchesASolverThatIgnoresSharing) {
  expect_audit_failure(shared_with({.ignores_sharing = true}), "leaf0:5 carried 2000000000 bytes");
}

// The ring goes back and forth between two leaves, so three flows of 1 MB cross each one's only uplink in a step.
TEST(Audit, CatchesASolverThatIsTooSlowOnAContendedRing) {
  Experiment experiment = all_reduce_on(fat_tree(6, 4, 3), "ring", 6'000'000);
  experiment.job.placement.kind = PlacementSpec::Kind::spread;
  EXPECT_EQ(name_of(checked_replay(experiment, plain_solver()).verdict()), "match");
  expect_audit_failure(checked_replay(experiment, plain_solver({.speed = 1 - 1e-7})), "only an equal share");
}

TEST(Audit, CatchesATimeBelowTheLowerBound) {
  const FabricSpec spec = fat_tree(8, 64);
  const Network network(spec, build_fabric(spec));
  FlowSummary summary;
  summary.time = summary.reference.times[ReferenceTimes::alone_and_late] = 1;
  summary.bounds = {1 + 1e-7, 2};
  audit_replay(summary, LinkLoads(network.capacities.size()), network, 0);
  EXPECT_THAT(summary.audit_failure.data(), testing::HasSubstr("its busiest link needs"));
}

TEST(Audit, AllowsForTheRateToleranceAndNoMore) {
  Experiment experiment = all_reduce_on(fat_tree(8, 6, 2), "recursive-doubling", 1'000'000'000);
  experiment.simulation.rate_tolerance = 0.01;
  EXPECT_EQ(name_of(checked_replay(experiment, plain_solver({.speed = 1.009})).verdict()), "explained");
  expect_audit_failure(checked_replay(experiment, plain_solver({.speed = 1.011})), "leaf0:5 carried");
}

TEST(Solvers, ThatAgreeOnTheTimeAloneAreRemarkedOn) {
  const FabricSpec spec = fat_tree(8, 64);
  const Network network(spec, build_fabric(spec));
  const auto with_bytes_on = [&network](std::size_t link) {
    FlowSummary summary;
    summary.time = summary.reference.times[ReferenceTimes::alone_and_late] = 1;
    LinkLoads loads(network.capacities.size());
    loads[link] = {.bytes = 1000, .busy = 1, .peak_flows = 1};
    audit_replay(summary, loads, network, 0);
    return summary;
  };
  for (const std::size_t link : {0U, 1U}) {
    JobOutcome outcome;
    compare_solvers(outcome, with_bytes_on(0), with_bytes_on(link), 1e-6, 0);
    EXPECT_EQ(outcome.remarks.size(), link);
    EXPECT_THAT(outcome.remarks, testing::Each(testing::Field(&Remark::kind, Remark::Kind::caution)));
  }
}

// The ring needs 35 ms.
TEST(Replay, ASolverThatStopsEarlyLeavesItUnfinished) {
  EXPECT_TRUE(fails_with(Status::unfinished, "8 flows under way", [] { unshared_with({.stops_after = 10e-3}); }));
}

std::string abort_saying(const char* words) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  static_cast<void>(std::fputs(words, stderr));
  std::abort();
}

TEST(Children, AnAbortIsUnfinishedAndKeepsItsLastWords) {
  for (const char* words : {"the test's child could not finish", "signal 6", "no route"}) {
    EXPECT_TRUE(fails_with(Status::unfinished, words, [] { in_child([] { return abort_saying("no route\n"); }); }));
  }
}

TEST(Children, LeavingWithoutAReplyIsUnfinished) {
  EXPECT_TRUE(fails_with(Status::unfinished, "status 0", [] { in_child([]() -> std::string { _exit(0); }); }));
}

TEST(Children, AnErrorKeepsItsStatusAndKey) {
  try {
    in_child([]() -> std::string { throw bad_key("job.ranks", "too many"); });
    FAIL() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), Status::bad_input);
    EXPECT_EQ(error.key(), "job.ranks");
    EXPECT_STREQ(error.what(), "too many");
  }
}

TEST(Children, RepliesArriveWholeAndInTheOrderOfTheTasks) {
  const std::vector<std::string> replies{std::string(1U << 20U, 'x'), "", std::string("a\0b", 3), "last"};
  std::vector<Task> tasks;
  for (const std::string& reply : replies) tasks.push_back({"task", [&reply](const auto&) { return reply; }});
  std::vector<double> progress;
  EXPECT_TRUE(run_in_children(tasks, 2, [&](const std::vector<double>& done) { progress = done; }) == replies);
  EXPECT_EQ(progress, std::vector(4, 1.0));
}

}  // namespace
}  // namespace fabricheck::test
