#include "sim/study/forecast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t numbers_of_progress = 3;
constexpr std::array<std::string_view, 4> stage_labels{"simulating", "simulating with neighbours", "measuring chaos",
                                                       "simulating packets"};

// "4.3 billion"
std::string in_round_figures(double count) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(count)) - 1));
  const double rounded = std::round(count / unit) * unit;
  for (const auto& [size, word] : {std::pair(1e12, "trillion"), std::pair(1e9, "billion"), std::pair(1e6, "million")}) {
    if (rounded >= size) return fmt::format("{:g} {}", rounded / size, word);
  }
  return format_count(static_cast<Count>(rounded));
}

}  // namespace

Forecaster::Forecaster(std::vector<std::string> row_names, WorkOf work_of, const RunOptions& options)
    : names_(std::move(row_names)),
      work_of_(std::move(work_of)),
      options_(options),
      records_(shared_numbers(numbers_of_progress * names_.size())),
      with_neighbours_(names_.size()),
      knows_time_alone_(names_.size()) {
  for (std::size_t row = 0; row < names_.size(); ++row) alone_.push_back(work_of_(row, std::nullopt));
  announce(alone_);
  options_.on_progress(stage_labels[0], 0);
}

// The stage is written last and read first, so whoever sees a stage also sees the time alone that goes with it.
void Forecaster::record(std::size_t row, const Progress& progress) const {
  std::atomic<double>* const numbers = records_.get() + numbers_of_progress * row;
  numbers[2].store(progress.time_alone, std::memory_order_relaxed);
  numbers[1].store(progress.done, std::memory_order_relaxed);
  numbers[0].store(static_cast<int>(progress.stage), std::memory_order_release);
}

Progress Forecaster::progress_of(std::size_t row) const {
  const std::atomic<double>* const numbers = records_.get() + numbers_of_progress * row;
  return {static_cast<Stage>(static_cast<int>(numbers[0].load())), numbers[1], numbers[2]};
}

void Forecaster::report(std::span<const double> is_done) {
  std::vector<Progress> rows;
  std::optional<Stage> earliest;
  for (std::size_t row = 0; row < names_.size(); ++row) {
    const Progress& progress = rows.emplace_back(progress_of(row));
    if (is_done[row] == 1) continue;
    earliest = std::min(earliest.value_or(progress.stage), progress.stage);
    if (progress.time_alone == 0 || progress.stage == Stage::measuring_chaos || knows_time_alone_[row]) continue;
    knows_time_alone_[row] = true;
    with_neighbours_[row] = work_of_(row, progress.time_alone);
    has_warned_of_neighbours_ = has_warned_of_neighbours_ || announce(with_neighbours_);
  }

  const Stage stage = earliest.value_or(shown_.stage);
  double done = 0;
  double cost = 0;
  for (std::size_t row = 0; row < names_.size(); ++row) {
    const bool is_past = is_done[row] == 1 || rows[row].stage > stage;
    if (is_past && stage == Stage::measuring_chaos && earliest) continue;
    const double own = std::max(1.0, (stage == Stage::with_neighbours ? with_neighbours_ : alone_)[row].cost);
    done += own * (is_past ? 1 : rows[row].done);
    cost += own;
  }
  // A listener takes 1 and then 0 for the start of a new piece of work.
  const auto show = [this](Stage at, double part) {
    options_.on_progress(stage_labels.at(static_cast<std::size_t>(at)), part);
  };
  if (stage != shown_.stage || (stage == Stage::measuring_chaos && done / cost < shown_.done)) {
    show(shown_.stage, 1);
    show(stage, 0);
  }
  shown_ = {stage, done / cost};
  show(stage, shown_.done);
}

// Returns whether the work is long.
bool Forecaster::announce(const std::vector<ReplayWork>& works) const {
  constexpr double long_run = 1e8;  // ten seconds at the flow engine's best
  ReplayWork all;
  for (const ReplayWork& work : works) {
    all.replays += work.replays;
    all.transfers += real(work.replays) * work.transfers;
    all.cost += work.cost;
  }
  if (all.replays == 0 || !options_.on_forecast) return false;
  const auto longest = std::ranges::max_element(works, {}, &ReplayWork::cost);
  const std::string& name = names_[static_cast<std::size_t>(longest - works.begin())];
  const std::string whose = all.replays == 1 ? name + " has" : counted(all.replays, "replay") + " have";
  const std::string part =
      all.replays == 1 ? "" : fmt::format(", {} of them in {}", in_round_figures(longest->transfers), name);
  options_.on_forecast({all.cost > long_run, fmt::format("{} about {} {}{}. {}", whose, in_round_figures(all.transfers),
                                                         longest->unit, part, longest->advice)});
  return all.cost > long_run;
}

}  // namespace fabricheck
