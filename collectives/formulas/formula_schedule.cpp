#include "collectives/formulas/formula_schedule.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "collectives/formulas/coordinates.hpp"
#include "collectives/formulas/peer_table.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr Count max_formula_steps = 1U << 26U, max_evaluations = 1U << 28U, max_table_entries = 1U << 25U,
                max_sends_at_once = 1U << 24U;

struct StepTables {
  PeerTable sends, receives;
};

struct TabledPhase {
  std::uint32_t first_step, steps;
  std::shared_ptr<const std::vector<StepTables>> tables;  // one for each step, or one for all
  bool is_reversed, reduces;
};

class FormulaSchedule : public Schedule {
 public:
  FormulaSchedule(Dimensions dimensions, std::vector<TabledPhase> phases)
      : Schedule(dimensions), phases_(std::move(phases)) {}

  void plan(std::uint32_t /*channel*/, std::uint32_t step, Rank rank, Plan& plan) const override {
    const TabledPhase& phase = phase_at(step);
    const std::uint32_t own = phase.is_reversed ? phase.first_step + phase.steps - 1 - step : step - phase.first_step;
    const StepTables& tables = (*phase.tables)[phase.tables->size() == 1 ? 0 : own];
    (phase.is_reversed ? tables.receives : tables.sends)
        .for_each_peer(index(rank), [&](std::uint32_t peer, Bytes bytes) {
          plan.send({.to = Rank{peer}, .action = phase.reduces ? Action::reduce : Action::copy, .bytes = bytes});
        });
    (phase.is_reversed ? tables.sends : tables.receives).for_each_peer(index(rank), [&](std::uint32_t peer, Bytes) {
      plan.receive(Rank{peer});
    });
  }

  [[nodiscard]] std::uint32_t repeats(std::uint32_t step) const override {
    const TabledPhase& phase = phase_at(step);
    return phase.tables->size() == 1 ? phase.first_step + phase.steps - step : 1;
  }

 private:
  [[nodiscard]] const TabledPhase& phase_at(std::uint32_t step) const {
    return *std::prev(std::ranges::upper_bound(phases_, step, {}, &TabledPhase::first_step));
  }

  std::vector<TabledPhase> phases_;
};

// Evaluates the formulas of one phase, step by step.
class PhaseEvaluator {
 public:
  PhaseEvaluator(const PhaseFormulas& formulas, std::uint32_t ranks, const Record& variables,
                 const std::vector<Count>& sides)
      : formulas_(formulas),
        ranks_(ranks),
        of_rank_(sides),
        bytes_(formulas.bytes, variables, arguments()),
        bytes_vary_(std::ranges::any_of(of_rank_.all(),
                                        [&](const auto& own) { return mentions(formulas.bytes.text, own.name); })) {
    for (const Formula& to : formulas.to) to_.emplace_back(to, variables, arguments());
  }
  PhaseEvaluator(const PhaseEvaluator&) = delete;
  PhaseEvaluator& operator=(const PhaseEvaluator&) = delete;

  [[nodiscard]] bool repeats() const {
    const auto has_step = [](const Formula& formula) { return mentions(formula.text, "s"); };
    return !has_step(formulas_.bytes) && std::ranges::none_of(formulas_.to, has_step);
  }

  StepTables tables_of(std::uint32_t step) {
    StepTables tables;
    step_ = step;
    sends_.clear();
    senders_.clear();
    firsts_.assign(ranks_ + 2, 0);
    for (std::uint32_t rank = 0; rank < ranks_; ++rank) {
      const std::size_t first = sends_.size();
      add_sends(rank);
      tables.sends.add_rank(rank, std::span(sends_).subspan(first));
    }
    // A counting sort by receiver.
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    receives_.resize(sends_.size());
    for (std::size_t i = 0; i < sends_.size(); ++i)
      receives_[firsts_[sends_[i].rank + 1]++] = {senders_[i], sends_[i].bytes};
    for (std::uint32_t rank = 0; rank < ranks_; ++rank)
      tables.receives.add_rank(rank, std::span(receives_).subspan(firsts_[rank], firsts_[rank + 1] - firsts_[rank]));
    return tables;
  }

 private:
  std::vector<CompiledFormula::Argument> arguments() {
    std::vector<CompiledFormula::Argument> all = of_rank_.all();
    all.push_back({"s", &step_});
    return all;
  }

  [[nodiscard]] Error wrong(const Formula& formula, double value, const std::string& why) const {
    return bad_key(formula.key,
                   fmt::format("for rank {} in step {}, {} is {}, which {}", rank_, step_, in_quotes(formula.text),
                               std::isnan(value) ? "undefined" : fmt::format("{}", value), why));
  }

  void add_sends(std::uint32_t rank) {
    rank_ = rank;
    of_rank_.move_to(rank);
    for (std::size_t i = 0; i < to_.size(); ++i) {
      const double peer = snapped(to_[i]());
      if (!std::isfinite(peer) || peer != std::floor(peer)) throw wrong(formulas_.to[i], peer, "is no whole number");
      if (peer < 0) continue;
      if (peer == rank_) throw wrong(formulas_.to[i], peer, "is the rank itself; a negative peer sits the step out");
      if (peer >= ranks_)
        throw wrong(formulas_.to[i], peer, fmt::format("is no rank; they run from 0 to {}", ranks_ - 1));
      const bool is_known = !sends_.empty() && (!bytes_vary_ || senders_.back() == rank);
      sends_.push_back({narrow(peer), is_known ? sends_.back().bytes : size()});
      senders_.push_back(rank);
      ++firsts_[narrow(peer) + 2];
    }
  }

  Bytes size() {
    const double bytes = snapped(bytes_());
    if (bytes >= 0 && bytes <= real(max_bytes)) return static_cast<Bytes>(std::ceil(bytes));
    throw wrong(formulas_.bytes, bytes, "is no size from 0 to 2^53 bytes");
  }

  const PhaseFormulas& formulas_;
  std::uint32_t ranks_;
  RankArguments of_rank_;
  double rank_ = 0, step_ = 0;
  std::vector<CompiledFormula> to_;
  CompiledFormula bytes_;
  bool bytes_vary_;
  std::vector<PeerTable::Peer> sends_, receives_;
  std::vector<std::uint32_t> senders_, firsts_;
};

std::uint32_t steps_of(const Formula& formula, const Record& variables) {
  const double steps = snapped(formula.evaluate(variables));
  if (steps >= 0 && steps <= real(max_formula_steps) && steps == std::floor(steps)) return narrow(steps);
  throw bad_key(formula.key,
                fmt::format("{} is {}, which is no whole number from 0 to 2^26", in_quotes(formula.text), steps));
}

}  // namespace

std::unique_ptr<Schedule> FormulaSchedules::make(std::uint32_t ranks, const Record& variables,
                                                 const std::vector<Count>& sides) {
  const std::scoped_lock lock(mutex_);
  const std::string values = csv_row(variables);
  if (const auto found = kept_.find(values); found != kept_.end()) return found->second();

  const auto require_within = [&](Count count, Count limit, std::string_view what) {
    if (count <= limit) return;
    throw bad_key(formulas.key + ".phases", fmt::format("on {} the schedule is past the limit of 2^{} {}",
                                                        counted(ranks, "rank"), ceil_log2(limit), what));
  };
  Schedule::Dimensions dimensions{.ranks = ranks, .chunks = 0};
  std::vector<TabledPhase> phases;
  Count evaluations = 0;
  Count entries = 0;
  for (const PhaseFormulas& own : formulas.phases) {
    if (own.is_reverse) {
      const TabledPhase before = phases.back();
      phases.push_back({dimensions.steps, before.steps, before.tables, !before.is_reversed, false});
    } else {
      PhaseEvaluator evaluator(own, ranks, variables, sides);
      const std::uint32_t steps = steps_of(own.steps, variables);
      const std::uint32_t distinct = evaluator.repeats() ? std::min(steps, 1U) : steps;
      require_within(Count{ranks} * own.to.size(), max_sends_at_once, "sends in one step");
      require_within(evaluations += Count{distinct} * ranks * own.to.size(), max_evaluations, "peers to work out");
      auto tables = std::make_shared<std::vector<StepTables>>();
      for (std::uint32_t step = 0; step < distinct; ++step) {
        const StepTables& added = tables->emplace_back(evaluator.tables_of(step));
        constexpr Count of_empty_step = 16;
        require_within(entries += of_empty_step + added.sends.size() + added.receives.size(), max_table_entries,
                       "irregular peers");
      }
      phases.push_back({dimensions.steps, steps, std::move(tables), false, own.reduces});
    }
    require_within(dimensions.steps += phases.back().steps, max_formula_steps, "steps");
    for (const StepTables& step : *phases.back().tables)
      dimensions.max_sends =
          std::max(dimensions.max_sends, (phases.back().is_reversed ? step.receives : step.sends).most_peers());
  }
  require_within(Count{ranks} * dimensions.max_sends, max_sends_at_once, "for its ranks times the most sends of one");
  const auto copy = [dimensions, phases] { return std::make_unique<FormulaSchedule>(dimensions, phases); };
  if ((kept_entries_ += entries) <= max_table_entries / 8) kept_.emplace(values, copy);
  return copy();
}

}  // namespace fabricheck
