#include "sim/analysis/step.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "common/text.hpp"
#include "common/tolerances.hpp"
#include "sim/analysis/row.hpp"

namespace fabricheck {

double StepPrediction::time() const { return std::accumulate(terms.begin(), terms.end(), 0.0); }

Record StepPrediction::variables() const {
  const TrainingSpec& spec = layout.spec;
  return {{"stages", spec.pipeline},   {"micro_batches", layout.micro_batches},
          {"chunks", spec.interleave}, {"layers", spec.layers},
          {"tensor", spec.tensor},     {"context", spec.context},
          {"data", layout.data},       {"expert", spec.expert},
          {"stage_s", stage},          {"hop_s", hop}};
}

std::vector<std::string> check_step(ResultRow& row, const ReplaySummary& quiet, const Fabric& fabric) {
  const StepPrediction& formula = *row.prediction.step;
  const TrainingSpec& spec = formula.layout.spec;
  StepResult& step = row.step;
  step.traffic = quiet.traffic;
  if (row.simulated > 0) {
    step.network_share = std::max(0.0, (row.simulated - row.gap(Gap::late) - formula.without_network) / row.simulated);
    step.tokens_per_second = real(spec.global_batch) * real(spec.sequence) / row.simulated;
  }
  if (quiet.in_network.link != no_link) {
    step.busiest_tier = name_of(fabric.link_class(quiet.in_network.link).tier);
    step.busiest_load = quiet.in_network.seconds() / row.simulated;
  }
  std::vector<std::string> failures;
  for (std::size_t axis = 0; axis < parallel_axes; ++axis) {
    const Traffic &counted = step.traffic.at(axis), &expected = formula.traffic.at(axis);
    if (counted.transfers == expected.transfers &&
        std::fabs(counted.bytes - expected.bytes) <= tolerance::replay * expected.bytes)
      continue;
    failures.push_back(
        fmt::format("the {} axis had {} transfers and {:.0f} bytes, but the formula counts {} and {:.0f}",
                    step_term_names.at(axis), counted.transfers, counted.bytes, expected.transfers, expected.bytes));
  }
  return failures;
}

std::string why_step_differs(const StepPrediction& step, double gap) {
  const TrainingSpec& spec = step.layout.spec;
  const Count charged = 2 * (spec.pipeline - 1);
  const double more_hops = gap / step.hop;
  if (charged > 0 && more_hops > 0.5 && std::fabs(more_hops - std::round(more_hops)) < 1e-4 &&
      more_hops < 2 * real(step.layout.micro_batches * spec.interleave * spec.pipeline))
    return fmt::format("the usual formula charges {} pipeline hops, but the longest chain has {:.0f}", charged,
                       real(charged) + more_hops);
  std::vector<std::string> reasons;
  const bool is_longer = gap > 0;
  if (charged > 0 && is_longer && spec.vocabulary > 0)
    reasons.emplace_back("the formula takes the mean stage, but the last also computes the output layer");
  if (charged > 0 && is_longer) reasons.push_back(fmt::format("the formula charges only {} pipeline hops", charged));
  if (charged > 0 && !is_longer && spec.zero >= 2)
    reasons.emplace_back("a stage reduces its gradients while the next already computes");
  if (!step.inexact.empty()) reasons.push_back("the formula of " + join(step.inexact, " and ") + " may not be exact");
  if (reasons.empty())
    reasons.emplace_back("the formula adds up each stage's slowest groups, while the replay follows every rank");
  return join(reasons, "; ");
}

}  // namespace fabricheck
