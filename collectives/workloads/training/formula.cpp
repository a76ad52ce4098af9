#include "collectives/workloads/training/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "collectives/workloads/collective_costs.hpp"
#include "collectives/workloads/training/closed_form.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

struct StepFormula {
  std::array<double, step_term_names.size()> terms{};
  double stage = 0, hop = 0;  // S and x
  std::array<AxisTraffic, parallel_axes> traffic{};

  [[nodiscard]] double time() const { return std::accumulate(terms.begin(), terms.end(), 0.0); }
};

// T = (m + (p - 1) / v) S + 2 (p - 1) x + the first stage's last collectives. S is the mean over the stages, each of
// which is as slow as its slowest group.
StepFormula work_out_step(const TrainingLayout& layout, const AlgorithmsByCollective& algorithms,
                          CollectiveCosts& costs, const Cost& network) {
  StepFormula step;
  const Count stages = layout.spec.pipeline;
  const double m = real(layout.micro_batches);
  std::vector<StageCounts> counts;
  for (Count stage = 0; stage < stages; ++stage)
    step.terms[compute_term] += m * counts.emplace_back(count_stage(layout, stage)).compute / real(stages);
  double at_end = 0;
  for (const GroupKind kind : group_kinds) {
    if (layout.size_of(kind) == 1) continue;
    AxisTraffic& traffic = step.traffic.at(index(axis_of(kind)));
    const auto time_of = [&](const std::vector<CollectiveCount>& collectives, Count rounds) {
      double time = 0;
      for (const auto& [group, collective, size, times] : collectives) {
        if (group != kind) continue;
        const CollectiveCosts::OneRun& run = costs.of(algorithms.at(index(collective)), size);
        time += real(times * rounds) * run.time;
        traffic = {traffic.transfers + times * rounds * run.traffic.transfers,
                   traffic.bytes + real(times * rounds) * run.traffic.bytes};
      }
      return time;
    };
    std::vector<double> in_passes(stages), after_passes(stages);
    for (const std::vector<Rank>& members : layout.groups_of(kind)) {
      const Count stage = layout.stage_of(index(members[0]));
      costs.move_to(members);
      in_passes[stage] = std::max(in_passes[stage], time_of(counts[stage].per_micro_batch, layout.micro_batches));
      after_passes[stage] = std::max(after_passes[stage], time_of(counts[stage].at_end, 1));
    }
    for (const double time : in_passes) step.terms.at(index(axis_of(kind))) += time / real(stages);
    at_end += after_passes[0];
  }
  step.stage = step.time() / m;
  step.hop = network.alpha + real(layout.hop) / network.beta;
  step.terms[bubble_term] = real(stages - 1) / real(layout.spec.interleave) * step.stage;
  step.terms[index(ParallelAxis::pipeline)] = 2 * real(stages - 1) * step.hop;
  step.terms[index(ParallelAxis::data)] += at_end;
  step.traffic[index(ParallelAxis::pipeline)] = {count_hops(layout), real(count_hops(layout)) * real(layout.hop)};
  return step;
}

std::string why_step_differs(const TrainingLayout& layout, double hop, const std::vector<std::string>& inexact,
                             double gap) {
  const TrainingSpec& spec = layout.spec;
  const Count charged = 2 * (spec.pipeline - 1);
  const double more_hops = gap / hop;
  if (charged > 0 && more_hops > 0.5 && std::fabs(more_hops - std::round(more_hops)) < 1e-4 &&
      more_hops < 2 * real(layout.micro_batches * spec.interleave * spec.pipeline))
    return fmt::format("the usual formula charges {} pipeline hops, but the longest chain has {:.0f}", charged,
                       real(charged) + more_hops);
  std::vector<std::string> reasons;
  const bool is_longer = gap > 0;
  if (charged > 0 && is_longer && spec.vocabulary > 0)
    reasons.emplace_back("the formula takes the mean stage, but the last also computes the output layer");
  if (charged > 0 && is_longer) reasons.push_back(fmt::format("the formula charges only {} pipeline hops", charged));
  if (charged > 0 && !is_longer && spec.zero >= 2)
    reasons.emplace_back("a stage reduces its gradients while the next already computes");
  if (!inexact.empty()) reasons.push_back("the formula of " + join(inexact, " and ") + " may not be exact");
  if (reasons.empty())
    reasons.emplace_back("the formula adds up each stage's slowest groups, while the replay follows every rank");
  return join(reasons, "; ");
}

}  // namespace

void predict_step(const TrainingLayout& layout, const AlgorithmsByCollective& algorithms, const JobContext& context,
                  Prediction& prediction) {
  CollectiveCosts costs(context);
  const StepFormula step = work_out_step(layout, algorithms, costs, context.model.network);
  prediction.time = step.time();
  prediction.remarks = costs.remarks();
  for (const std::size_t term : step_terms) prediction.fields.push_back({column::step_term(term), step.terms.at(term)});
  for (std::size_t axis = 0; axis < parallel_axes; ++axis) {
    append(prediction.fields, {{column::of_axis("model_", axis, "transfers"), step.traffic.at(axis).transfers},
                               {column::of_axis("model_", axis, "bytes"), step.traffic.at(axis).bytes}});
  }
  const TrainingSpec& spec = layout.spec;
  prediction.variables = {{"stages", spec.pipeline},   {"micro_batches", layout.micro_batches},
                          {"chunks", spec.interleave}, {"layers", spec.layers},
                          {"tensor", spec.tensor},     {"context", spec.context},
                          {"data", layout.data},       {"expert", spec.expert},
                          {"stage_s", step.stage},     {"hop_s", step.hop}};
  prediction.why_schedule_differs = [layout, hop = step.hop, inexact = costs.inexact()](double gap) {
    return why_step_differs(layout, hop, inexact, gap);
  };
}

}  // namespace fabricheck
