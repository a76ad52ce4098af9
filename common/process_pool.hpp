// Work in forked children, so that a crash, a lack of memory or an endless loop costs only that piece of work.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "common/units.hpp"

namespace fabricheck {

// The cores that this process may use, by its affinity mask and by Slurm.
unsigned allowed_cores();

// Numbers that children write and their parent reads. They begin as 0.
using SharedNumbers = std::shared_ptr<std::atomic<double>[]>;  // NOLINT(modernize-avoid-c-arrays)
SharedNumbers shared_numbers(std::size_t count);

struct TaskLimits {
  std::optional<Duration> time;
  std::optional<Bytes> memory;
};

struct TaskOutcome {
  enum class Kind { replied, threw, died, timed_out };

  Kind kind;
  std::string reply{};
  Error error{Status::fine, ""};  // unless it replied
};

// No child outlives the pool, or this process.
class ProcessPool {
 public:
  enum class Children { one_task_each, reused };
  using Work = std::function<std::string(const std::string& request)>;  // runs in a child

  ProcessPool(Work work, Children children, TaskLimits limits = {});
  ~ProcessPool();

  // Gives the request to the child that became idle last, or to a new one. `done` is called from `wait`.
  void submit(const std::string& request, std::function<void(TaskOutcome)> done);

  [[nodiscard]] std::size_t busy() const;

  // Ends the idle children, so that the next task starts in a fresh process.
  void end_idle();

  // Waits a moment for outcomes, or until the descriptor can be read. Throws FileChanged if a child met that.
  void wait(int descriptor = -1);

 private:
  class Child;

  Work work_;
  Children children_;
  TaskLimits limits_;
  std::list<Child> busy_, idle_;
};

}  // namespace fabricheck
