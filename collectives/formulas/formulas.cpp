#include <fmt/format.h>

#include <cmath>

#include "collectives/formulas/coordinates.hpp"
#include "collectives/formulas/formula_schedule.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

Record variables_of(const JobShape& job, const CostModel& model, double bytes) {
  Record variables = cost_variables(model, job.ranks);
  variables.push_back({"m", bytes});
  append(variables, side_variables(job.sides));
  if (model.variables) append(variables, *model.variables);
  return variables;
}

void check_formulas(const AlgorithmFormulas& formulas, const JobShape& job, const CostModel& model, Bytes bytes) {
  const Record variables = variables_of(job, model, real(bytes));
  const std::string where = fmt::format("on {} at {}", counted(job.ranks, "rank"), format_size(bytes));
  if (const std::optional<Formula>& condition = formulas.requirement; condition && condition->evaluate(variables) == 0)
    throw bad_key(condition->key, fmt::format("{} does not hold {}", in_quotes(condition->text), where));
  if (const double time = formulas.predicts.evaluate(variables); time < 0)
    throw bad_key(formulas.predicts.key, fmt::format("{} it comes to {}, which is no time", where, time));
}

void verify_schedule(FormulaSchedules& schedules, const JobShape& job, const CostModel& model, Bytes bytes) {
  const AlgorithmFormulas& formulas = schedules.formulas;
  const std::unique_ptr<Schedule> schedule =
      schedules.make(narrow(job.ranks), variables_of(job, model, real(bytes)), job.sides);
  if (const auto flaw = find_flaw(formulas.collective, *schedule, bytes, model.network.gamma > 0)) {
    throw bad_key(formulas.key + ".phases", fmt::format("on {} at {} this is no {}: {}", counted(job.ranks, "rank"),
                                                        format_size(bytes), name_of(formulas.collective), *flaw));
  }
}

}  // namespace

Algorithm algorithm_of(AlgorithmFormulas formulas) {
  const auto own = std::make_shared<FormulaSchedules>(std::move(formulas));
  return {.collective = own->formulas.collective,
          .name = own->formulas.name,
          .predict =
              [own](const JobShape& job, const CostModel& model, double m) {
                // Rankings and fits ask about values that the user did not, and for which there may be no answer.
                const double time = CompiledFormula(own->formulas.predicts, variables_of(job, model, m))();
                return time >= 0 ? time : HUGE_VAL;
              },
          .schedule =
              [own](const JobShape& job, const CostModel& model, Bytes bytes) {
                return own->make(narrow(job.ranks), variables_of(job, model, real(bytes)), job.sides);
              },
          .origin = Origin::formulas,
          .check = [own](const JobShape& job, const CostModel& model,
                         Bytes bytes) { check_formulas(own->formulas, job, model, bytes); },
          .verify = [own](const JobShape& job, const CostModel& model,
                          Bytes bytes) { verify_schedule(*own, job, model, bytes); }};
}

}  // namespace fabricheck
