// The key `bound` in a study: each row's bound, the check of its time against that, and the advice on what to mend.
#pragma once

#include "sim/study/study.hpp"

namespace fabricheck {

using OnStudyProgress = std::function<void(std::string_view label, double done)>;

// Gives each prediction the fields of its bound, and the result any caution.
void add_bounds(Scenario& scenario, StudyResult& result, const OnStudyProgress& on_progress);

// Fills in the rows' ratios, and makes a time below its bound a mismatch.
void check_bounds(const Experiment& experiment, std::vector<ResultRow>& rows);

// Says of each algorithm's largest row whether the algorithm, the routing or the network costs it most.
void advise_on_bounds(const ReplaySetup& setup, std::vector<ResultRow>& rows, const OnStudyProgress& on_progress);

}  // namespace fabricheck
