// Decides whether one design meets the constraints: first by its counts, and then by the replay of each seed.
#pragma once

#include <cmath>
#include <map>

#include "sim/study/scenario.hpp"
#include "sim/study/search/result.hpp"
#include "sim/study/sweep/journal.hpp"

namespace fabricheck {

class DesignCheck {
 public:
  // It builds no graph unless the placement needs one. Throws if a formula of the search is wrong. `search` must
  // outlive it.
  DesignCheck(Scenario& scenario, const SearchSpec& search, Record label);

  // One for each seed, in order.
  void add_point(Count point) { points_.push_back(point); }
  [[nodiscard]] const std::vector<Count>& points() const { return points_; }

  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] bool objective_needs_replay() const { return objective_needs_replay_; }

  // Makes it wait for every seed, even if it is known to fail.
  void want_its_time() { wants_time_ = true; }

  // A formula may compare with the least time of all the designs that meet the other constraints. The design is then
  // judged a second time, once that is known.
  [[nodiscard]] bool needs_best_time() const { return needs_best_time_; }
  void judge_again(double best_time);

  // Whether the bounds could settle it without a replay, and the try at that, with the scenario of its first point.
  [[nodiscard]] bool may_fail_by_bound() const { return has_bounds_ && !wants_time_ && absorbed_ == 0; }
  void judge_bounds(Scenario& scenario);

  // Whether no further record would change it.
  [[nodiscard]] bool is_settled() const;

  // Records may come in any order. They count in the order of the seeds, so that the outcome does not depend on timing.
  void take(PointRecord record);

 private:
  // How an algorithm has done at all the sizes and seeds so far.
  struct AlgorithmResult {
    std::string algorithm;
    double time = 0, objective = -HUGE_VAL;  // the worst
    std::string violation{};                 // of the slowest row that has one
    double time_of_violation = -1;
    std::string why_unjudged{};
    bool lacks_rows = false;
  };

  void judge_counts(Scenario& scenario);
  void absorb(const PointRecord& record);
  void absorb_row(const PointRow& row, const std::string& seed, AlgorithmResult& result);
  void conclude();

  const SearchSpec* search_;
  Design design_;
  Record variables_;                                // those of the fabric that the formulas name
  std::vector<const Constraint*> row_constraints_;  // those that need a replay
  bool objective_needs_replay_ = false, fails_by_counts_ = false, wants_time_ = false;
  bool needs_best_time_ = false, has_bounds_ = false;
  std::optional<double> best_time_;
  std::vector<PointRecord> absorbed_records_;  // if they will be needed again
  std::vector<Count> points_;
  std::size_t absorbed_ = 0;
  std::map<Count, PointRecord> early_;
  std::vector<AlgorithmResult> results_;
};

}  // namespace fabricheck
