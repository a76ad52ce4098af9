#include "collectives/torus_steps.hpp"

#include "collectives/caveats.hpp"

namespace fabricheck {
namespace {

using Runs = TorusSchedule::Runs;

Schedule::Dimensions dimensions_on_torus(const JobShape& job, TorusSchedule::RunsOf runs_of) {
  const Grid grid = grid_of(job);
  const std::uint32_t channels = 2 * narrow(grid.dimensions());
  std::uint32_t steps = 0;
  for (const TorusSchedule::Run& run : runs_of(grid, 0)) steps += run.steps;
  return {.ranks = narrow(job.ranks),
          .steps = 2 * steps,
          .chunks = narrow(job.ranks * channels),
          .channels = channels,
          .beta_factor = job.sides.empty() ? 0.5 : 1,
          .counts_hops = !job.sides.empty()};
}

// Of one step of the run while it reduces, and of its twin while it gathers.
double time_of_step_pair(const TorusSchedule::Run& run, const JobShape& job, const CostModel& model,
                         double channel_bytes) {
  const double bytes = channel_bytes / real(run.parts);
  const double alpha = job.sides.empty() ? model.network.alpha : model.alpha_of(run.hops);
  return 2 * (alpha + (job.sides.empty() ? 2 : run.hops) * bytes / model.network.beta) + bytes * model.network.gamma;
}

}  // namespace

Grid grid_of(const JobShape& job) {
  std::vector<Count> sides = job.sides;
  std::erase(sides, 1);
  return Grid(sides.empty() ? std::vector{job.ranks} : sides);
}

TorusSchedule::TorusSchedule(const JobShape& job, RunsOf runs_of)
    : Schedule(dimensions_on_torus(job, runs_of)), grid(grid_of(job)) {
  for (std::uint32_t first = 0; first < grid.dimensions(); ++first) runs_.push_back(runs_of(grid, first));
}

TorusSchedule::Place TorusSchedule::place_of(std::uint32_t channel, std::uint32_t step) const {
  const Runs& runs = runs_[channel / 2];
  const bool reduces = step < dimensions().steps / 2;
  std::uint32_t left = reduces ? step : dimensions().steps - 1 - step;
  std::size_t run = 0;
  for (; left >= runs[run].steps; ++run) left -= runs[run].steps;
  return {runs, run, reduces ? left : runs[run].steps - 1 - left, reduces};
}

std::uint32_t TorusSchedule::repeats(std::uint32_t step) const {
  std::uint32_t fewest = none;
  for (std::uint32_t channel = 0; channel < dimensions().channels; channel += 2) {
    const Place place = place_of(channel, step);
    fewest = std::min(fewest, place.runs[place.run].steps - place.step);
  }
  return fewest;
}

std::uint32_t TorusSchedule::hops(Rank from, Rank to) const {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < grid.dimensions(); ++i) {
    const auto [low, high] = std::minmax({grid.coordinate(index(from), i), grid.coordinate(index(to), i)});
    sum += std::min(high - low, narrow(grid.side(i)) - (high - low));
  }
  return sum;
}

std::uint32_t TorusSchedule::coordinate(std::uint32_t channel, Rank rank, std::uint32_t dimension) const {
  const std::uint32_t own = grid.coordinate(index(rank), dimension);
  return channel % 2 == 0 || own == 0 ? own : narrow(grid.side(dimension)) - own;
}

Rank TorusSchedule::moved(std::uint32_t channel, Rank rank, std::uint32_t dimension, Count places) const {
  return Rank{grid.moved(index(rank), dimension, channel % 2 == 0 ? places : grid.side(dimension) - places)};
}

Algorithm on_torus(Algorithm algorithm, TorusSchedule::RunsOf runs_of) {
  algorithm.predict = [runs_of](const JobShape& job, const CostModel& model, double m) {
    const Grid grid = grid_of(job);
    double slowest = 0;
    for (std::uint32_t first = 0; first < grid.dimensions(); ++first) {
      double time = 0;
      for (const TorusSchedule::Run& run : runs_of(grid, first))
        time += run.steps * time_of_step_pair(run, job, model, m / real(2 * grid.dimensions()));
      slowest = std::max(slowest, time);
    }
    return slowest;
  };
  algorithm.caveats = [runs_of, predict = algorithm.predict](const JobShape& job, const CostModel& model,
                                                             Bytes bytes) -> Caveats {
    const Grid grid = grid_of(job);
    double all_channels = 0;
    double per_byte = 0;
    for (std::uint32_t first = 0; first < grid.dimensions(); ++first) {
      for (const TorusSchedule::Run& run : runs_of(grid, first)) {
        all_channels += run.steps * time_of_step_pair(run, job, model, real(bytes) / real(2 * grid.dimensions()));
        per_byte += run.steps * (2 * std::max(2U, run.hops) / model.network.beta + model.network.gamma);
      }
    }
    Caveats caveats{rounded_blocks(bytes, 2 * grid.dimensions() * job.ranks, per_byte)};
    if (std::ranges::min(grid.sides()) != std::ranges::max(grid.sides())) {
      caveats.push_back({"the sides differ, so in lockstep each step waits for whichever channel is slowest in it", 0,
                         all_channels - predict(job, model, real(bytes))});
    }
    return caveats;
  };
  algorithm.caution = [name = algorithm.name](const JobShape& job, const CostModel&) -> std::optional<std::string> {
    if (!job.sides.empty()) return std::nullopt;
    return "the ranks are not, in their order, a block of a torus, so " + name +
           " runs as on one ring, with two channels that share each port";
  };
  return algorithm;
}

}  // namespace fabricheck
