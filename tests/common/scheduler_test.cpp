// The scheduler of child processes.
#include <gmock/gmock.h>

#include <csignal>

#include "common/scheduler.hpp"

namespace fabricheck::test {
namespace {

// Runs one task, whose first tries are killed, and gives how it ended and how often it began.
std::pair<TaskOutcome::Kind, double> killed_at_first(int kills, ProcessPool::Children children) {
  const SharedNumbers tries = shared_numbers(1);
  const auto work = [&](const std::string& request) {
    if (tries[0].fetch_add(1) < kills) static_cast<void>(std::raise(SIGKILL));
    return request;
  };
  Scheduler scheduler({work, children, 1, [] { return false; }});
  TaskOutcome::Kind kind = TaskOutcome::Kind::timed_out;
  scheduler.submit("task", [&kind](const TaskOutcome& outcome) { kind = outcome.kind; });
  scheduler.run([] { return true; });
  return {kind, tries[0].load()};
}

TEST(Scheduler, AKilledTaskHasASecondTryOnlyWhereChildrenAreReused) {
  using enum ProcessPool::Children;
  EXPECT_EQ(killed_at_first(1, reused), std::pair(TaskOutcome::Kind::replied, 2.0));
  EXPECT_EQ(killed_at_first(5, reused), std::pair(TaskOutcome::Kind::died, 2.0));
  EXPECT_EQ(killed_at_first(1, one_task_each), std::pair(TaskOutcome::Kind::died, 1.0));
}

TEST(Scheduler, HasAtMostSoManyTasksUnderWay) {
  int submitted = 0;
  int ended = 0;
  int most = 0;
  Scheduler scheduler({[](const std::string& request) { return request; }, ProcessPool::Children::reused, 3,
                       [&] {
                         if (submitted == 20) return false;
                         scheduler.submit("task", [&ended](const TaskOutcome& /*outcome*/) { ++ended; });
                         most = std::max(most, ++submitted - ended);
                         return true;
                       }});
  scheduler.run([] { return true; });
  EXPECT_EQ(ended, 20);
  EXPECT_EQ(most, 3);
}

}  // namespace
}  // namespace fabricheck::test
