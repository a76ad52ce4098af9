// One row of results: a prediction, its replay, the terms of the gap between them, and the verdict.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/record.hpp"
#include "sim/analysis/step.hpp"
#include "sim/analysis/verdict.hpp"
#include "sim/network/summary.hpp"

namespace fabricheck {

// a / b - 1, or nothing if b is zero.
inline std::optional<double> relative_error(double a, double b) {
  return b == 0 ? std::nullopt : std::optional(a / b - 1);
}

// The label of every output that a rate tolerance went into: "approximate, with a rate tolerance of 1%".
std::string approximate_by(double rate_tolerance);

// One algorithm at one size, by the formula.
struct Prediction {
  Algorithm algorithm;
  Count ranks = 1;
  Bytes size = 0;
  Cost cost;
  double time = 0;
  bool has_log = false;
  std::optional<double> measured{};  // empty if the log lacks this size
  Caveats caveats{};
  bool job_has_nccl = false;  // so all its rows have the columns for what that chose
  std::optional<NcclChoice> nccl{};
  bool job_has_programs = false, job_has_files = false;  // likewise
  std::optional<Count> groups{};                         // if the job is cut into some; `ranks` are those of one
  bool is_training = false;
  std::shared_ptr<const StepPrediction> step{};

  [[nodiscard]] bool is_workload() const { return algorithm.origin == Origin::workload; }
  [[nodiscard]] std::string name() const;  // "ring at 1 GiB"

  // The least and the most by which the caveats let the schedule exceed `time` on an ideal network.
  [[nodiscard]] std::pair<double, double> declared_gap() const;
  [[nodiscard]] bool allows(double schedule_gap) const;
};

// `blank` has what all the job's rows have in common.
Prediction predict(const Algorithm& algorithm, const JobShape& shape, const CostModel& model, Bytes size,
                   Prediction blank = {});

// The terms of simulated minus predicted, in the order in which the check adds reality.
enum class Gap : std::uint8_t { schedule, latency, bandwidth, late, contention, neighbours };
inline constexpr std::array<std::string_view, 6> gap_names{"schedule", "latency",    "bandwidth",
                                                           "late",     "contention", "neighbours"};

struct Explanation {
  enum class Kind : std::uint8_t {
    term,          // why one term of the gap is large
    cancellation,  // a match that comes from large terms of opposite signs
    caution,       // a reason to trust the time less
    shortcut,      // something that the replay left out, since it changes nothing
    failure,       // why the row is a mismatch
  };

  Kind kind;
  std::string sentence;
  Gap term{};
};

// One algorithm at one size, checked.
struct ResultRow {
  Prediction prediction;
  std::string engine;
  std::optional<double> rate_tolerance;  // if the experiment gives one
  double simulated = 0, fastest_group = 0;
  double port_bound = 0;  // what the busiest port needs for its bytes
  std::array<double, gap_names.size()> gaps{};
  Verdict verdict = Verdict::match;
  Count transfers = 0, transfers_replayed = 0;
  Count peak_flows = 0;
  std::optional<std::string> bottleneck;
  std::vector<Explanation> explanations;
  StepResult step;
  std::vector<double> edge_loads;  // on the result's load map; only at an algorithm's largest size

  [[nodiscard]] double gap(Gap term) const { return gaps.at(static_cast<std::size_t>(term)); }
  [[nodiscard]] std::optional<double> error() const { return relative_error(simulated, prediction.time); }
  [[nodiscard]] std::optional<double> error_from_log(double time) const {
    return relative_error(time, prediction.measured.value_or(0));
  }
  [[nodiscard]] std::optional<double> algorithm_bandwidth() const;  // GB/s
  [[nodiscard]] std::optional<double> bus_bandwidth() const;        // GB/s
};

// `quiet` is the replay without the neighbours; where there are none it is `summary` again.
ResultRow check_row(const Prediction& prediction, const ReplaySummary& quiet, const ReplaySummary& summary,
                    std::string engine, double tolerance, const Fabric& fabric);

}  // namespace fabricheck
