// The Swing all-reduce: the data halves in each step, and partners swing from side to side, 1, 1, 3, 5, 11, ... hops
// away. The dimensions take turns. Source: De Sensi, Bonato, Saam and Hoefler, NSDI 2024. Cost for D equal sides: 2 sum
// over s < lg p of (alpha_s + hops_s m/(2D 2^(s+1) beta)), and (p-1)/p m/(2D) gamma
#include <fmt/format.h>

#include "collectives/torus_steps.hpp"

namespace fabricheck {
namespace {

// How far an even coordinate moves in its dimension's turn i: (1 - (-2)^(i+1)) / 3. An odd one moves oppositely.
std::int64_t swing_of(std::uint32_t turn) { return (1 + (turn % 2 == 0 ? 1 : -1) * (std::int64_t{2} << turn)) / 3; }

TorusSchedule::Runs swing_runs(const Grid& grid, std::uint32_t first) {
  TorusSchedule::Runs runs;
  for (std::uint32_t turn = 0; Count{2} << turn <= std::ranges::max(grid.sides()); ++turn) {
    for (std::uint32_t i = 0; i < grid.dimensions(); ++i) {
      const std::uint32_t dimension = narrow((first + i) % grid.dimensions());
      if (Count{2} << turn <= grid.side(dimension))
        runs.push_back({dimension, 1, Count{2} << runs.size(), narrow(std::abs(swing_of(turn))), turn});
    }
  }
  return runs;
}

class Swing : public TorusSchedule {
 public:
  explicit Swing(const JobShape& job) : TorusSchedule(job, swing_runs) {}

  void plan(std::uint32_t channel, std::uint32_t step, Rank rank, Plan& plan) const override {
    const auto [runs, number, in_run, reduces] = place_of(channel, step);
    const Run& run = runs[number];
    const std::uint32_t ranks = dimensions().ranks;
    std::uint32_t kept = 0;
    for (std::size_t i = 0; i <= number; ++i) kept += half_kept(channel, rank, runs[i]) * narrow(ranks / runs[i].parts);
    const std::int64_t places =
        coordinate(channel, rank, run.dimension) % 2 == 0 ? swing_of(run.turn) : -swing_of(run.turn);
    const Rank partner = moved(channel, rank, run.dimension, static_cast<Count>(places) % grid.side(run.dimension));
    const std::uint32_t half = narrow(ranks / run.parts);
    plan.send(
        {partner, {channel * ranks + (reduces ? kept ^ half : kept), half}, reduces ? Action::reduce : Action::copy});
    plan.receive(partner);
  }

 private:
  // The even coordinates that a rank's later turns reach are equal modulo 2^(turn+2), so that bit of any of them tells
  // the rank from its partner. In the last turn, its own parity does.
  [[nodiscard]] std::uint32_t half_kept(std::uint32_t channel, Rank rank, const Run& run) const {
    const std::uint32_t own = coordinate(channel, rank, run.dimension);
    if (Count{2} << run.turn == grid.side(run.dimension)) return own % 2;
    return narrow(static_cast<Count>(own - (own % 2 == 0 ? 0 : swing_of(run.turn + 1))) >> (run.turn + 1) & 1U);
  }
};

void require_powers_of_two(const JobShape& job, const CostModel& /*model*/, Bytes /*bytes*/) {
  if (std::has_single_bit(job.ranks)) return;
  throw bad_fit("job.algorithms",
                fmt::format("swing needs a power of two of ranks, and there are {}; bucket runs on any number",
                            format_count(job.ranks)));
}

}  // namespace

Algorithm swing_all_reduce() {
  return on_torus({.name = "swing",
                   .schedule =
                       [](const JobShape& job, const CostModel& model, Bytes bytes) {
                         require_powers_of_two(job, model, bytes);
                         return std::make_unique<Swing>(job);
                       },
                   .check = require_powers_of_two},
                  swing_runs);
}

}  // namespace fabricheck
