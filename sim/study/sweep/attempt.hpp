// The order in which a point is tried. It is run whole, which builds its fabric only once. If that fails, each of its
// rows is run on its own, so that one algorithm or size cannot lose the others.
#pragma once

#include <map>
#include <optional>

#include "sim/study/scenario.hpp"
#include "sim/study/sweep/journal.hpp"

namespace fabricheck {

struct PointTask {
  enum class Kind : Count { whole, list_rows, one_row };

  Count point = 0;
  Kind kind = Kind::whole;
  Count row = 0;
};

// Where a sweep says how it is going.
struct Feedback {
  std::function<void(const std::string& text)> note;  // the same text may come many times
  std::function<void(std::string_view label, double done)> progress{};
};

// Loads a point, and does its tasks with `work`, which gets the experiment or a copy that is cut down to one row. It
// keeps the last point, since the tasks for its rows come one after another. Errors are thrown.
class PointEvaluator {
 public:
  using Work = std::function<PointRecord(Scenario&)>;
  PointEvaluator(const Points& points, Work work, Feedback feedback, SweepOrigin origin = {})
      : points_(points), origin_(origin), work_(std::move(work)), feedback_(std::move(feedback)) {}

  PointRecord evaluate(const PointTask& task);

 private:
  const Points& points_;
  SweepOrigin origin_;
  Work work_;
  Feedback feedback_;
  std::optional<Scenario> scenario_;
  Count point_ = 0;
};

class PointAttempt {
 public:
  // The rows that an `earlier` record has are kept, and not run again.
  explicit PointAttempt(Count point, const PointRecord& earlier = {});

  // Empty once the record is complete.
  [[nodiscard]] const std::optional<PointTask>& task() const { return task_; }

  // Takes the outcome of the task. `was_stopped` says that it timed out or crashed, and gave no error of its own.
  void take(PointRecord outcome, bool was_stopped = false);

  [[nodiscard]] const PointRecord& record() const { return record_; }

 private:
  void take_row(PointRow& row, const PointRecord& outcome, bool was_stopped);
  void go_to_row(Count row);

  std::optional<PointTask> task_;
  PointRecord record_;
  std::map<RowKey, Record> kept_rows_;
  std::optional<PointRecord> whole_failure_;
  bool whole_was_stopped_ = false;
  bool is_fault_of_point_ = false;  // every row so far gave an error like that of the whole
};

}  // namespace fabricheck
