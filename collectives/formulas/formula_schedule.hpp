// The schedule that a user's formulas give for one job and one size.
#pragma once

#include <map>
#include <mutex>

#include "collectives/formulas/formulas.hpp"

namespace fabricheck {

// A run asks for each schedule several times, so this keeps those that take little memory. Threads may share it.
class FormulaSchedules {
 public:
  explicit FormulaSchedules(AlgorithmFormulas its_formulas) : formulas(std::move(its_formulas)) {}

  // Throws, naming the rank and the step, if a formula gives no valid peer or size.
  std::unique_ptr<Schedule> make(std::uint32_t ranks, const Record& variables, const std::vector<Count>& sides = {});

  const AlgorithmFormulas formulas;

 private:
  std::mutex mutex_;
  std::map<std::string, std::function<std::unique_ptr<Schedule>()>> kept_;  // by the values of the variables
  Count kept_entries_ = 0;
};

// What can be checked of a schedule that names no chunks: that each rank's data can reach every rank that needs it, and
// that no rank sends, receives or reduces less than the collective needs. Gives the first flaw.
std::optional<std::string> find_flaw(Collective collective, const Schedule& schedule, Bytes size, bool reducing_costs);

}  // namespace fabricheck
