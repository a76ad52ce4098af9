#include "sim/analysis/row.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/tolerances.hpp"
#include "sim/analysis/explain.hpp"

namespace fabricheck {
namespace {

void fail(ResultRow& row, const std::string& why) {
  row.verdict = Verdict::mismatch;
  row.explanations.push_back({Explanation::Kind::failure, why});
}

void require_audit(ResultRow& row, const ReplaySummary& summary, const std::string& whose) {
  if (summary.audit_failure[0] != '\0') fail(row, whose + " failed: " + summary.audit_failure.data());
}

// The other terms are differences between timings of one schedule. This one alone tests the formula.
void require_declared_gap(ResultRow& row) {
  const double gap = row.gap(Gap::schedule);
  if (row.prediction.algorithm.origin != Origin::catalogue || row.prediction.allows(gap)) return;
  const auto [least, most] = row.prediction.declared_gap();
  const auto time = [&row](double more) { return format_seconds(row.prediction.time + more); };
  fail(row, fmt::format("the formula or the schedule is wrong: on an ideal network the schedule takes {}, but the "
                        "formula{} gives {}{}",
                        time(gap),
                        least == 0 && most == 0 ? ", which is declared exact here," : " with its declared caveats",
                        time(least), least == most ? "" : " to " + time(most)));
}

}  // namespace

std::string approximate_by(double rate_tolerance) {
  return fmt::format("approximate, with a rate tolerance of {:g}%", 100 * rate_tolerance);
}

Prediction predict(const Algorithm& algorithm, const JobShape& shape, const CostModel& model, Bytes size,
                   Prediction blank) {
  if (algorithm.check) algorithm.check(shape, model, size);
  blank.algorithm = algorithm;
  blank.ranks = shape.ranks;
  blank.size = size;
  blank.cost = model.network;
  blank.time = algorithm.predict(shape, model, real(size));
  if (algorithm.caveats) blank.caveats = algorithm.caveats(shape, model, size);
  if (algorithm.is_nccl()) blank.nccl = algorithm.choose(shape, model, size);
  return blank;
}

std::string Prediction::name() const {
  return is_workload() ? algorithm.name : algorithm.name + " at " + format_size(size);
}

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

std::optional<double> ResultRow::algorithm_bandwidth() const {
  return simulated == 0 || prediction.is_workload() ? std::nullopt
                                                    : std::optional(real(prediction.size) / simulated / 1e9);
}

std::optional<double> ResultRow::bus_bandwidth() const {
  const std::optional<double> plain = algorithm_bandwidth();
  return plain ? std::optional(*plain * bus_factor(prediction.algorithm.collective, prediction.ranks)) : std::nullopt;
}

ResultRow check_row(const Prediction& prediction, const ReplaySummary& quiet, const ReplaySummary& summary,
                    std::string engine, double tolerance, const Fabric& fabric) {
  ResultRow row;
  row.prediction = prediction;
  row.engine = std::move(engine);
  row.simulated = summary.time;
  row.fastest_group = summary.fastest_group;
  row.port_bound = quiet.port.seconds();
  row.transfers = summary.transfers;
  row.transfers_replayed = summary.transfers_replayed;
  row.peak_flows = summary.peak_flows;
  if (summary.bottleneck.link != no_link) row.bottleneck = fabric.name(summary.bottleneck.link);

  const ReferenceTimes& reference = quiet.reference;
  const std::array<double, gap_names.size() + 1> timings{
      prediction.time,       reference[ReferenceTimes::ideal],          reference[ReferenceTimes::own_latency],
      reference[ReferenceTimes::alone], reference[ReferenceTimes::alone_and_late], quiet.time,
      summary.time};
  for (std::size_t i = 0; i < row.gaps.size(); ++i) {
    const double gap = timings.at(i + 1) - timings.at(i);
    row.gaps.at(i) = std::fabs(gap) < tolerance::rounding * timings.at(i) ? 0 : gap;  // rounding is no cause
  }

  row.verdict =
      std::fabs(row.simulated - prediction.time) <= tolerance * prediction.time ? Verdict::match : Verdict::explained;
  require_declared_gap(row);
  explain_gaps(row, quiet, summary, fabric, tolerance);
  for (const std::string& failure : prediction.step ? check_step(row, quiet, fabric) : std::vector<std::string>())
    fail(row, failure);
  require_audit(row, summary, "the audit");
  if (quiet.audit_failure != summary.audit_failure) require_audit(row, quiet, "the audit without the neighbours");
  return row;
}

}  // namespace fabricheck
