// Keeps some child processes busy. The rows of a run and the points of a sweep all pass through it.
#pragma once

#include "common/process_pool.hpp"

namespace fabricheck {

class Scheduler {
 public:
  using Done = std::function<void(TaskOutcome)>;

  struct Setup {
    ProcessPool::Work work;
    ProcessPool::Children children;
    unsigned at_once = 1;
    std::function<bool()> submit_next;  // calls `submit`, or returns false if no task is left
    TaskLimits limits{};
  };

  explicit Scheduler(Setup setup);

  // A kill may be meant for the whole job and reach one child first, and a reused child may lack memory because of an
  // earlier task. So where children are reused, a task that ends in either way has a second try in a fresh one.
  void submit(const std::string& request, const Done& done, bool is_retry = false);

  // Starts tasks until `at_once` are under way. `run` does so too, but only after a `Done` has returned.
  void fill();

  // Works until no task is left, or `goes_on` returns false. It asks that several times a second, and as soon as the
  // descriptor can be read.
  void run(const std::function<bool()>& goes_on, int descriptor = -1);

 private:
  Setup setup_;
  ProcessPool pool_;
};

struct Task {
  std::string name;  // for messages

  // Runs in the child. It may report its progress, from 0 to 1, and returns the bytes that the parent gets.
  std::function<std::string(const std::function<void(double)>& on_progress)> work;
};

// Runs each task in a child of its own, `at_once` at a time, and returns what they return. `on_progress` hears how far
// each has come, several times a second. The first failure is thrown, and stops the other children.
std::vector<std::string> run_in_children(const std::vector<Task>& tasks, unsigned at_once,
                                         const std::function<void(const std::vector<double>&)>& on_progress);

}  // namespace fabricheck
