// `size` over the points of a sweep: a row of counts for each, for staircases.
#include <algorithm>

#include "common/text.hpp"
#include "sim/study/records.hpp"
#include "sim/study/study.hpp"
#include "sim/study/sweep/results.hpp"
#include "sim/study/sweep/sweep.hpp"

namespace fabricheck {
namespace {

// Predictions multiply the rows, so they come only if the sweep, a claim or a bound is about them.
PointRecord size_rows(Scenario& scenario, bool sweeps_job) {
  const Experiment& experiment = scenario.experiment;
  const StudyResult result = size_experiment(scenario);
  PointRecord record{
      0, result.status(), join(failures_of(result), "; "), {}, sizing_record(result.sizing, experiment.fabric)};
  record.remarks = failures_of(result);
  if (!sweeps_job && !experiment.bound_gap &&
      std::none_of(result.claims.begin(), result.claims.end(),
                   [](const ClaimCheck& check) { return check.row && check.ours; })) {
    record.rows.push_back({claim_fields(experiment, result, std::nullopt)});
    return record;
  }
  for (const Prediction& prediction : result.predictions) {
    Record row = prediction_record(experiment.columns(), prediction);
    append(row, claim_fields(experiment, result, record.rows.size()));
    record.rows.push_back({std::move(row)});
  }
  return record;
}

}  // namespace

Status Sweep::size(const std::function<void(Record row)>& on_row) const {
  pin_files(take_snapshot(document_).fingerprints);
  const bool sweeps_job = std::ranges::any_of(points_.axes(), [](const Axis& axis) {
    return std::ranges::any_of(axis.keys(), [](const std::string& key) {
      return std::ranges::any_of(std::array{"job", "model", "workload", "algorithms", "constants"},
                                 [&key](const char* section) { return key.starts_with(section); });
    });
  });
  PointEvaluator evaluator(
      points_, [sweeps_job](Scenario& scenario) { return size_rows(scenario, sweeps_job); }, feedback_);
  const auto outcome_of = [&](const PointTask& task) -> PointRecord {
    try {
      return evaluator.evaluate(task);
    } catch (const Error& error) {
      return {task.point, error.status(), located(error, points_.document(task.point)).what()};
    }
  };
  const auto size_point = [&](Count point) {
    if (!sweeps_job) return outcome_of({point});
    PointAttempt attempt(point);
    while (const std::optional<PointTask> task = attempt.task()) attempt.take(outcome_of(*task));
    return attempt.record();
  };

  // Sizing is cheap and rows may be many, so it is done once for the columns and again for the rows.
  PointTable layout(points_);
  Status status = Status::bad_input;
  for (Count point = 0; point < points_.size(); ++point) {
    const PointRecord record = size_point(point);
    layout.add_columns(record);
    points_.require_other_names(record.counts);
    if (!record.has_failed() && status != Status::check_failed) status = record.status;
    feedback_.progress("sizing", real(point) / real(points_.size()));
  }
  for (Count point = 0; point < points_.size(); ++point) {
    for (Record& row : layout.rows_of(size_point(point))) on_row(std::move(row));
  }
  return status;
}

}  // namespace fabricheck
