#include "sim/study/forecast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/random.hpp"
#include "common/text.hpp"
#include "sim/network/flow/isolated.hpp"
#include "sim/network/flow/phases.hpp"

namespace fabricheck {
namespace {

// From a sample of what the ranks do, since a large all-to-all takes minutes even to count.
double estimate_transfers(const Schedule& schedule, bool skips_repeats, std::uint32_t samples) {
  const Schedule::Dimensions& dimensions = schedule.dimensions();
  if (dimensions.steps == 0) return 0;
  const std::vector<Phase> phases = skips_repeats ? phases_of(schedule) : std::vector<Phase>();
  const Count steps = skips_repeats ? phases.size() : dimensions.steps;
  Random random(1);
  double sends = 0;
  for (std::uint32_t i = 0; i < samples; ++i) {
    const std::uint32_t step = narrow(i * steps / samples);
    const std::uint32_t channel = narrow(random.below(dimensions.channels));
    Plan plan;
    schedule.plan(channel, skips_repeats ? phases[step].first_step : step, Rank{narrow(random.below(dimensions.ranks))},
                  plan);
    sends += real(plan.sends().size());
  }
  return sends / samples * real(steps) * real(dimensions.rank_channels());
}

double estimate_transfers(const Job& job, bool skips_repeats, const IsolatedCollectives& isolated = {}) {
  double transfers = real(job.program->sends());
  for (std::size_t number = 0; number < job.collectives.size(); ++number) {
    const PlacedSchedule& collective = job.collectives[number];
    const bool is_in_lockstep = job.is_lone_collective || collective.schedule->dimensions().groups > 1;
    if (isolated.empty() || !isolated[number])
      transfers += real(collective.of.times) * estimate_transfers(*collective.schedule, skips_repeats && is_in_lockstep,
                                                                  job.is_lone_collective ? 512 : 16);
  }
  return transfers;
}

// "4.3 billion"
std::string in_round_figures(double count) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(count)) - 1));
  const double rounded = std::round(count / unit) * unit;
  for (const auto& [size, word] : {std::pair(1e12, "trillion"), std::pair(1e9, "billion"), std::pair(1e6, "million")}) {
    if (rounded >= size) return fmt::format("{:g} {}", rounded / size, word);
  }
  return format_count(static_cast<Count>(rounded));
}

class Estimate {
 public:
  Estimate(const ReplaySetup& setup, const Prediction& prediction, const Job& job, const RowPlan& plan,
           const PlannedReplay& replay, const RunOptions& options)
      : setup_(setup),
        prediction_(prediction),
        plan_(plan),
        replay_(replay),
        is_repetitive_(job.is_lone_collective && is_repetitive(*job.collectives[0].schedule)),
        own_(estimate_transfers(job, replay.skips_repeats)) {
    constexpr double worth_a_look = 1e6;
    if (!job.is_lone_collective && own_ > worth_a_look &&
        options.skips_isolated(setup.experiment.simulation, replay.is_reported)) {
      std::vector<const Job*> neighbours;
      for (const std::uint32_t number : replay.neighbours) neighbours.push_back(&setup.neighbours[number]);
      own_ = estimate_transfers(job, replay.skips_repeats,
                                find_isolated(setup.network, job, neighbours, setup.experiment.routing));
    }
    for (const LateRank& late : setup.experiment.late_ranks) delay_ = std::max(delay_, late.delay.seconds);
    double most = 0;
    for (const std::uint32_t number : replay.neighbours) {
      const Job& neighbour = setup.neighbours[number];
      const double turns =
          std::max(0.0, replay.time_alone - neighbour.latest_delay()) / std::max(setup.neighbour_periods[number], 1e-9);
      const double transfers = turns * estimate_transfers(neighbour, false);
      of_neighbours_ += transfers;
      if (transfers <= most) continue;
      most = transfers;
      busiest_neighbour_ = neighbour.name;
    }
  }

  [[nodiscard]] double transfers() const { return own_ + of_neighbours_; }

  [[nodiscard]] double cost() const {
    constexpr double simgrid_slowness = 30;
    return 1 + transfers() * (replay_.engine == EngineKind::simgrid ? simgrid_slowness : 1);
  }

  [[nodiscard]] std::string name() const { return prediction_.name(); }

  // Those that keep the result come first.
  [[nodiscard]] std::vector<std::string> remedies(const RunOptions& options) const {
    std::vector<std::string> sentences;
    if (replay_.engine == EngineKind::simgrid)
      sentences.emplace_back("The flow engine does the same work far sooner: --set simulation.engine=flow");
    if (!replay_.neighbours.empty() && !options.links_path.empty())
      sentences.emplace_back("Without --links, neighbours that share no link with the job are left out");
    sentences.push_back(of_neighbours_ > own_ ? for_neighbours() : for_the_job(options));
    if (replay_.engine == EngineKind::flow && !(setup_.experiment.simulation.rate_tolerance > 0) &&
        of_neighbours_ <= own_)
      sentences.emplace_back(
          "Where many flows share each link, the approximation --set simulation.rate_tolerance=1% is faster");
    return sentences;
  }

 private:
  [[nodiscard]] std::string for_neighbours() const {
    return fmt::format(
        "Most are those of {0}, which repeats until the job ends{1}; a larger {0}.size or a later {0}.start gives "
        "fewer",
        busiest_neighbour_, 2 * delay_ > replay_.time_alone ? ", and so while it waits for its late ranks" : "");
  }

  [[nodiscard]] std::string for_the_job(const RunOptions& options) const {
    if (prediction_.step && !options.skips_isolated(setup_.experiment.simulation, true))
      return "With simulation.fast_forward, and without --flows, --trace and --links, collectives on links of their "
             "own need no flows";
    if (prediction_.step)
      return "Only `ring` and `nccl` on links of their own need no flows. With --set simulation.pacing=lockstep the "
             "last data-parallel collectives skip their repeated steps, but wait for the whole pipeline";
    if (prediction_.algorithm.is_program()) return "A program's messages are all replayed";
    if (!is_repetitive_ || replay_.skips_repeats)
      return "No step can be skipped, so only a smaller job.ranks gives fewer";
    if (!replay_.neighbours.empty()) return "Without the neighbours, repeated steps might be skipped";
    if (!setup_.experiment.simulation.fast_forward)
      return "With --set simulation.fast_forward=true, repeated steps might be skipped";
    if (plan_.proved == Proved::nothing)
      return "With --set simulation.pacing=lockstep repeated steps are skipped, but the barriers may lengthen the time";
    return fmt::format("Without {}, repeated steps are skipped",
                       options.logs_flows() ? "--flows, --trace and --links" : "--links");
  }

  const ReplaySetup& setup_;
  const Prediction& prediction_;
  const RowPlan& plan_;
  const PlannedReplay& replay_;
  bool is_repetitive_;
  double own_, of_neighbours_ = 0, delay_ = 0;
  std::string busiest_neighbour_;
};

}  // namespace

WorkEstimate estimate_work(const ReplaySetup& setup, const std::vector<Prediction>& predictions,
                           const std::vector<RowPlan>& plans, const std::vector<PlannedReplay>& replays,
                           const RunOptions& options) {
  constexpr double long_run = 1e8;  // ten seconds at the flow engine's best
  std::vector<Estimate> estimates;
  WorkEstimate work;
  double transfers = 0;
  for (const PlannedReplay& replay : replays) {
    const Prediction& prediction = predictions[replay.row];
    const Job job = setup.job(prediction.algorithm, prediction.size);
    const Estimate& estimate = estimates.emplace_back(setup, prediction, job, plans[replay.row], replay, options);
    work.costs.push_back(estimate.cost());
    transfers += estimate.transfers();
  }
  const Estimate& longest = *std::ranges::max_element(estimates, {}, &Estimate::cost);
  const std::string whose =
      estimates.size() == 1 ? longest.name() + " has" : counted(estimates.size(), "replay") + " have";
  const std::string part =
      estimates.size() == 1 ? ""
                            : fmt::format(", {} of them in {}", in_round_figures(longest.transfers()), longest.name());
  work.forecast = {std::accumulate(work.costs.begin(), work.costs.end(), 0.0) > long_run,
                   fmt::format("{} about {} transfers{}. {}", whose, in_round_figures(transfers), part,
                               join(longest.remedies(options), ". "))};
  return work;
}

}  // namespace fabricheck
