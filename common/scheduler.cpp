#include "common/scheduler.hpp"

#include <algorithm>

namespace fabricheck {

Scheduler::Scheduler(Setup setup) : setup_(std::move(setup)), pool_(setup_.work, setup_.children, setup_.limits) {}

void Scheduler::submit(const std::string& request, const Done& done, bool is_retry) {
  pool_.submit(request, [=, this](TaskOutcome outcome) {
    const Cause cause = outcome.error.cause();
    if (is_retry || setup_.children != ProcessPool::Children::reused ||
        (cause != Cause::killed && cause != Cause::out_of_memory))
      return done(std::move(outcome));
    pool_.end_idle();
    submit(request, done, true);
  });
}

void Scheduler::fill() {
  while (pool_.busy() < std::max(1U, setup_.at_once) && setup_.submit_next()) {
  }
}

void Scheduler::run(const std::function<bool()>& goes_on, int descriptor) {
  for (fill(); goes_on() && pool_.busy() > 0; fill()) pool_.wait(descriptor);
}

std::vector<std::string> run_in_children(const std::vector<Task>& tasks, unsigned at_once,
                                         const std::function<void(const std::vector<double>&)>& on_progress) {
  const auto progress = shared_numbers(tasks.size());
  const auto work = [&](const std::string& request) {
    const std::size_t task = std::stoul(request);
    return tasks[task].work([&](double done) { progress.get()[task].store(done, std::memory_order_relaxed); });
  };
  std::vector<std::string> replies(tasks.size());
  const auto take = [&](std::size_t task, TaskOutcome outcome) {
    const Error& error = outcome.error;
    if (error.status() == Status::unfinished)
      throw unfinished(tasks[task].name + " could not finish: " + error.what(), error.cause());
    if (outcome.kind != TaskOutcome::Kind::replied) throw Error(error);
    replies[task] = std::move(outcome.reply);
    progress.get()[task] = 1;
  };
  std::size_t next = 0;
  Scheduler scheduler({work, ProcessPool::Children::one_task_each, at_once, [&] {
                         if (next == tasks.size()) return false;
                         scheduler.submit(std::to_string(next), std::bind_front(take, next));
                         ++next;
                         return true;
                       }});
  scheduler.run([&] {
    if (on_progress) on_progress({progress.get(), progress.get() + tasks.size()});
    return true;
  });
  return replies;
}

}  // namespace fabricheck
