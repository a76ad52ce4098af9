// Joins an experiment's claims to its result: the variables that they may name, and the figures that they predict.
#pragma once

#include "common/config/axes.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/study/result.hpp"

namespace fabricheck {

// What a formula may name, in seconds and bytes like the cost model. A count without a prefix is the closed form's.
// Throws if a constant has the name of another variable.
Record fabric_variables(const Experiment& experiment, const StudyResult& result, Count ranks);

// Evaluates the formulas: once for a claim about the fabric, and for each prediction for one about the job.
std::vector<ClaimCheck> evaluate_claims(const Experiment& experiment, const StudyResult& result,
                                        const std::vector<Prediction>& predictions, Count ranks);

// Throws if a claim has `within`, and no point of the sweep runs its algorithm.
void require_claims_to_run(const Points& points);

// Sets our figure beside each of the result's claims, where it has that figure.
void settle_claims(const Experiment& experiment, StudyResult& result);

}  // namespace fabricheck
