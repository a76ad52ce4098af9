#include "sim/analysis/fit.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "common/least_squares.hpp"
#include "common/tolerances.hpp"
#include "sim/analysis/columns.hpp"

namespace fabricheck {
namespace {

using Costs = std::array<double, 2>;  // alpha, and the seconds of a byte

using RowsBySize = std::map<Bytes, const ResultRow*>;

class ReplayFit {
 public:
  ReplayFit(const JobContext& context, RowsBySize rows) : context_(context), rows_(std::move(rows)) {}

  // By Gauss and Newton's method. A step that does not help is halved.
  [[nodiscard]] std::optional<Fit> solve() const {
    constexpr int max_rounds = 30, max_halvings = 8;
    Costs best{context_.model.network.alpha, 1 / context_.model.network.beta};
    std::vector<double> errors = errors_at(best);
    bool has_moved = true;
    for (int round = 0; round < max_rounds && std::exchange(has_moved, false); ++round) {
      std::optional<Costs> next = best_if_linear(best, errors);
      if (!next && round == 0) return std::nullopt;
      for (int halving = 0; next && halving < max_halvings && !has_moved && dot(errors, errors) > 1e-26; ++halving) {
        std::vector<double> own = errors_at(*next);
        has_moved = dot(own, own) < dot(errors, errors) * (1 - 1e-9);
        if (has_moved) std::tie(best, errors) = std::tie(*next, own);
        next = Costs{((*next)[0] + best[0]) / 2, ((*next)[1] + best[1]) / 2};
      }
    }
    Fit fit{rows_.begin()->second->workload().name(), best[0], best[1] > 0 ? std::optional(1 / best[1]) : std::nullopt,
            0, rows_.begin()->first};
    auto error = errors.begin();
    for (const auto& [size, row] : rows_) {
      const double residual = std::expm1(-*error++);
      if (std::fabs(residual) > std::max(std::fabs(fit.worst_residual), tolerance::replay))
        std::tie(fit.worst_residual, fit.worst_size) = std::tie(residual, size);
    }
    return fit;
  }

 private:
  static double dot(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }

  [[nodiscard]] std::vector<double> errors_at(const Costs& costs) const {
    JobContext other = context_;
    other.model = context_.model.with(costs[0], 1 / costs[1]);
    std::vector<double> errors;
    for (const auto& [size, row] : rows_) errors.push_back(std::log(row->workload().time(other) / row->simulated));
    return errors;
  }

  // The least squares of the tangent at `costs`, with neither cost below zero.
  [[nodiscard]] std::optional<Costs> best_if_linear(const Costs& costs, const std::vector<double>& errors) const {
    constexpr Costs least_change{1e-8, 1e-14};
    std::array<std::vector<double>, 2> slopes;
    std::vector<double> goal(errors.size());
    for (std::size_t cost = 0; cost < 2; ++cost) {
      Costs other = costs;
      other.at(cost) += std::max(costs.at(cost) / 16, least_change.at(cost));
      slopes.at(cost) = errors_at(other);
      for (std::size_t i = 0; i < errors.size(); ++i) {
        slopes.at(cost)[i] = std::expm1(slopes.at(cost)[i] - errors[i]) / (other.at(cost) - costs.at(cost));
        goal[i] += slopes.at(cost)[i] * costs.at(cost) - errors[i] / 2;
      }
    }
    LeastSquares squares;
    for (std::size_t i = 0; i < goal.size(); ++i) squares.add(slopes[0][i], slopes[1][i], goal[i]);
    const std::optional<Costs> both = squares.solve(tolerance::rounding);
    return !both || ((*both)[0] >= 0 && (*both)[1] >= 0) ? both : squares.solve_for_one();
  }

  const JobContext& context_;
  RowsBySize rows_;
};

}  // namespace

std::vector<Fit> fit_replays(const std::vector<ResultRow>& rows, const JobContext& context) {
  constexpr Count max_messages = 1U << 20U;  // of a file, whose every prediction is a run
  std::vector<Fit> fits;
  for (auto first = rows.begin(), last = first; first != rows.end(); first = last) {
    const Workload& workload = first->workload();
    RowsBySize sound;
    Count messages = 0;
    for (; last != rows.end() && last->workload().name() == workload.name(); ++last) {
      if (last->verdict() != Verdict::mismatch && last->simulated > 0) sound[last->workload().size()] = &*last;
      messages += last->transfers / last->prediction.groups.value_or(1);
    }
    if (sound.size() < 3 || !workload.buffer() || workload.is_nccl() ||
        (workload.basis() == Basis::longest_chain && messages > max_messages))
      continue;
    if (const std::optional<Fit> fit = ReplayFit(context, std::move(sound)).solve()) fits.push_back(*fit);
  }
  return fits;
}

Record fit_record(const Fit& fit) {
  return {{column::algorithm, fit.algorithm},
          {"alpha_s", fit.alpha},
          {"beta_Bps", or_null(fit.beta)},
          {"worst_residual", fit.worst_residual},
          {"worst_size_bytes", fit.worst_size}};
}

}  // namespace fabricheck
