#include "sim/study/sweep/attempt.hpp"

#include <algorithm>
#include <utility>

namespace fabricheck {
PointRecord PointEvaluator::evaluate(const PointTask& task) {
  if (std::exchange(point_, task.point) != task.point || !scenario_) {
    scenario_.reset();  // if this point is invalid, the last must not stand in for it
    scenario_.emplace(load_point(points_.document(task.point), origin_));
    for (const std::string& note : scenario_->notes) feedback_.note(note);
  }
  PointRecord record;
  if (task.kind == PointTask::Kind::whole) {
    record = work_(*scenario_);
  } else if (task.kind == PointTask::Kind::one_row) {
    Scenario one = scenario_->with_only_row(task.row);
    record = work_(one);
  } else {
    for (const std::shared_ptr<Workload>& workload : scenario_->experiment.job.workloads)
      record.rows.push_back({key_fields(*workload)});
  }
  record.point = task.point;
  return record;
}

PointAttempt::PointAttempt(Count point, const PointRecord& earlier) : task_(PointTask{point}), record_{.point = point} {
  if (earlier.has_failed() || earlier.rows.empty()) return;
  record_ = earlier;
  for (const PointRow& row : earlier.rows) {
    if (!row.failure) kept_rows_.emplace(row.key(), row.fields);
  }
  task_ = {point, PointTask::Kind::list_rows};
}

void PointAttempt::take(PointRecord outcome, bool was_stopped) {
  if (!task_) return;
  const PointTask task = *task_;
  task_.reset();
  if (task.kind == PointTask::Kind::one_row) {
    take_row(record_.rows[task.row], outcome, was_stopped);
    go_to_row(task.row + 1);
  } else if (task.kind == PointTask::Kind::whole && !outcome.has_failed()) {
    record_ = std::move(outcome);
  } else if (task.kind == PointTask::Kind::whole) {
    whole_failure_ = std::move(outcome);
    whole_was_stopped_ = was_stopped;
    is_fault_of_point_ = true;
    task_ = {task.point, PointTask::Kind::list_rows};
  } else if (outcome.has_failed()) {
    record_ = whole_failure_.value_or(outcome);
  } else {
    record_.rows = std::move(outcome.rows);
    const bool is_only_row = whole_failure_ && record_.rows.size() == 1;  // which has had its try
    if (is_only_row) take_row(record_.rows[0], *whole_failure_, whole_was_stopped_);
    go_to_row(is_only_row ? 1 : 0);
  }
}

void PointAttempt::take_row(PointRow& row, const PointRecord& outcome, bool was_stopped) {
  if (was_stopped || !whole_failure_ || outcome.status != whole_failure_->status ||
      outcome.does_not_fit != whole_failure_->does_not_fit)
    is_fault_of_point_ = false;
  if (outcome.has_failed()) {
    row.failure = row.name() + ": " + outcome.message;
    row.does_not_fit = outcome.does_not_fit;
    return;
  }
  row = outcome.rows.at(0);
  record_.status = std::max(record_.status, outcome.status);
  for (const std::string& remark : outcome.remarks.empty() ? std::vector{outcome.message} : outcome.remarks) {
    // The rows of a point repeat the remarks that are about its fabric.
    if (!remark.empty() && ("; " + record_.message + ";").find("; " + remark + ";") == std::string::npos)
      record_.message += (record_.message.empty() ? "" : "; ") + remark;
  }
  record_.counts = outcome.counts;
}

void PointAttempt::go_to_row(Count row) {
  for (; row < record_.rows.size(); ++row) {
    const auto kept = kept_rows_.find(record_.rows[row].key());
    if (kept == kept_rows_.end()) {
      task_ = {record_.point, PointTask::Kind::one_row, row};
      return;
    }
    record_.rows[row].fields = kept->second;
  }
  if (whole_failure_ && is_fault_of_point_) {
    record_ = *whole_failure_;
  } else if (record_.failed_rows() == record_.rows.size()) {
    record_.status = Status::unfinished;
  }
}

}  // namespace fabricheck
