// A training step by the usual formula, and what its replay adds to that.
#pragma once

#include "collectives/workloads/training/layout.hpp"
#include "sim/network/summary.hpp"
#include "topology/fabric.hpp"

namespace fabricheck {

struct ResultRow;

// The terms of the formula. All but the last two are the time of the axis of the same number.
inline constexpr std::array<std::string_view, parallel_axes + 2> step_term_names{
    "tensor", "context", "expert", "data", "pipeline", "compute", "bubble"};
inline constexpr std::size_t compute_term = parallel_axes, bubble_term = parallel_axes + 1;

// As they are listed.
inline constexpr std::array<std::size_t, step_term_names.size()> step_terms{compute_term, 0, 1, 2, bubble_term, 4, 3};

struct StepPrediction {
  TrainingLayout layout;
  std::array<double, step_term_names.size()> terms{};
  double stage = 0, hop = 0;  // S and x
  std::array<Traffic, parallel_axes> traffic{};
  std::vector<std::string> inexact{};  // the collectives whose formulas are the user's, or have a large caveat
  double without_network = 0;          // the step's time if no message cost any

  [[nodiscard]] double time() const;
  [[nodiscard]] Record variables() const;
};

// When one rank of a stage computed one pass, from the start of its first computation to the end of its last.
struct TimedPass {
  double stage, origin, start, end;
};

struct StepResult {
  std::array<Traffic, parallel_axes> traffic{};
  double network_share = 0, tokens_per_second = 0;
  std::optional<std::string> busiest_tier;  // of the network, and so without the scale-up links
  double busiest_load = 0;                  // the part of the step that its busiest link needs for its bytes
  std::vector<TimedPass> timeline;
};

// Fills in the row's `step`. Gives a sentence for each axis whose traffic differs from the formula's.
std::vector<std::string> check_step(ResultRow& row, const ReplaySummary& quiet, const Fabric& fabric);

// Why the step's `schedule` term is not zero.
std::string why_step_differs(const StepPrediction& step, double gap);

}  // namespace fabricheck
