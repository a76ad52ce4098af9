// The network of the formulas: a message of m bytes takes alpha + m / beta, whatever else is under way.
#pragma once

#include "sim/execute/job_executor.hpp"
#include "sim/network/model.hpp"

namespace fabricheck {

class IdealModel : public NetworkModel {
 public:
  explicit IdealModel(JobExecutor::Options options = {}) : options_(std::move(options)) {}

  // It has no links, so neighbours change nothing, and the observer hears only of computations.
  [[nodiscard]] JobOutcome simulate(const Job& job, const Shortcuts& shortcuts,
                                    const Observer& observer) const override;

 private:
  JobExecutor::Options options_;
};

}  // namespace fabricheck
