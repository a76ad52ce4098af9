#include "collectives/workloads/workload.hpp"

#include "collectives/workloads/collective_costs.hpp"
#include "common/tolerances.hpp"

namespace fabricheck {

std::pair<double, double> Prediction::declared_gap() const {
  std::pair sum(0.0, 0.0);
  for (const Caveat& caveat : caveats) sum = {sum.first + caveat.least, sum.second + caveat.most};
  return sum;
}

bool Prediction::allows(double schedule_gap) const {
  const auto [least, most] = declared_gap();
  const double rounding = tolerance::replay * (time + most);
  return schedule_gap >= least - rounding && schedule_gap <= most + rounding;
}

Prediction predict_algorithm(const Algorithm& algorithm, const JobShape& shape, const CostModel& model, Bytes size) {
  if (algorithm.check) algorithm.check(shape, model, size);
  Prediction prediction{
      .ranks = shape.ranks, .cost = model.network, .time = algorithm.predict(shape, model, real(size))};
  if (algorithm.caveats) prediction.caveats = algorithm.caveats(shape, model, size);
  if (const std::optional<std::string> caution = algorithm.caution ? algorithm.caution(shape, model) : std::nullopt)
    prediction.remarks.push_back({Remark::Kind::caution, *caution});
  return prediction;
}

std::string Workload::label() const { return stated_size() ? name_ + " at " + format_size(size()) : name_; }

Prediction Workload::blank_prediction(const JobContext& context) const {
  return {.workload = shared_from_this(), .ranks = context.shape.ranks, .cost = context.model.network};
}

Prediction Workload::predict(const JobContext& context) const {
  const std::shared_ptr<const Program> own = program(context);
  CollectiveCosts costs(context);
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> times;
  for (const Program::GroupCall& use : own->group_calls()) {
    costs.move_to(own->groups[use.group]);
    times[{use.group, use.call}] = costs.of(own->calls[use.call].algorithm, own->calls[use.call].size).time;
  }
  Prediction prediction = blank_prediction(context);
  prediction.remarks = costs.remarks();
  prediction.time = context.ideal_time(*own, context.model.network, [&times](std::uint32_t group, std::uint32_t call) {
    return times.at({group, call});
  });
  return prediction;
}

}  // namespace fabricheck
