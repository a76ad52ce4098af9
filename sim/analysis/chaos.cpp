#include "sim/analysis/chaos.hpp"

#include <fmt/format.h>

#include <cmath>

namespace fabricheck {

bool is_chaotic(double time, double spread) {
  constexpr double magnified = 100;  // a stable replay moves by no more than the probe itself
  return spread > magnified * chaos_probes[0] * time;
}

bool chaos_explains(double time, double other_time, double spread) {
  constexpr double margin = 30;  // four probes can all fall close together
  return is_chaotic(time, spread) && std::fabs(time - other_time) < margin * spread;
}

void caution_of_spread(ResultRow& row, double spread) {
  if (!is_chaotic(row.simulated, spread)) return;
  row.explanations.push_back(
      {Explanation::Kind::caution,
       fmt::format("this replay is chaotic: a change of 1e-12 in the capacities moves its time by up to "
                   "{} ({:.2g}%). Trust no finer digits, and average over seeds",
                   format_seconds(spread, 2), 100 * spread / row.simulated)});
}

void caution_of_chaos(ResultRow& row, const ReplaySummary& summary) {
  constexpr Count many_steps = 60;
  const bool contends = row.gap(Gap::contention) > 0.01 * row.simulated;
  if (!summary.may_be_chaotic || !contends ||
      row.transfers < many_steps * row.prediction.ranks * row.prediction.groups.value_or(1))
    return;
  row.explanations.push_back(
      {Explanation::Kind::caution,
       "ranks contend out of step for long, which can be chaotic: the time may depend on rounding by "
       "about 1%. `engine: both` measures that"});
}

}  // namespace fabricheck
