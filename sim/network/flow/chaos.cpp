#include "sim/network/flow/chaos.hpp"

#include <fmt/format.h>

#include <cmath>

namespace fabricheck {
namespace {

// The relative changes of the capacities. The first tells whether a replay is chaotic, and the rest by how much.
constexpr std::array<double, 4> chaos_probes{1e-12, -1e-12, 2e-12, -2e-12};

bool is_chaotic(double time, double spread) {
  constexpr double magnified = 100;  // a stable replay moves by no more than the probe itself
  return spread > magnified * chaos_probes[0] * time;
}

}  // namespace

double measure_spread(double time, const std::function<double(double speed_up)>& time_at) {
  double spread = 0;
  for (const double change : chaos_probes) {
    spread = std::max(spread, std::fabs(time_at(1 + change) - time));
    if (!is_chaotic(time, spread)) break;
  }
  return spread;
}

bool chaos_explains(double time, double other_time, double spread) {
  constexpr double margin = 30;  // four probes can all fall close together
  return is_chaotic(time, spread) && std::fabs(time - other_time) < margin * spread;
}

void caution_of_spread(JobOutcome& outcome, double spread) {
  if (!is_chaotic(outcome.summary.time, spread)) return;
  outcome.remarks.push_back(
      {Remark::Kind::caution,
       fmt::format("this replay is chaotic: a change of 1e-12 in the capacities moves its time by up to "
                   "{} ({:.2g}%). Trust no finer digits, and average over seeds",
                   format_seconds(spread, 2), 100 * spread / outcome.summary.time)});
}

void caution_of_chaos(JobOutcome& outcome, const FlowSummary& summary, Count ranks) {
  constexpr Count many_steps = 60;
  const double contention = outcome.quiet.time - outcome.quiet.reference[ReferenceTimes::alone_and_late];
  if (!summary.may_be_chaotic || contention <= 0.01 * summary.time || summary.transfers < many_steps * ranks) return;
  outcome.remarks.push_back(
      {Remark::Kind::caution,
       "ranks contend out of step for long, which can be chaotic: the time may depend on rounding by "
       "about 1%. `engine: both` measures that"});
}

}  // namespace fabricheck
