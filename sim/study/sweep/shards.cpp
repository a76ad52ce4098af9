#include "sim/study/sweep/shards.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

#include "common/random.hpp"
#include "sim/network/catalogue/engines.hpp"
#include "sim/study/scenario.hpp"

namespace fabricheck {
namespace {

constexpr Count max_to_balance = 20'000;
constexpr Count max_to_order = 1000;  // for one shard alone

// In flows of the flow engine, roughly. Only exact arithmetic is used, so every machine gets the same.
double estimate_cost(const Document& document) {
  constexpr double overhead = 1000;
  try {
    // Reading every point's programs would take long, and theirs are the costly points.
    constexpr double of_program = 1e7;
    const Experiment read = read_experiment(document).experiment;
    const auto is_program = [](const std::shared_ptr<Workload>& workload) { return workload->algorithm() == nullptr; };
    if (std::ranges::any_of(read.job.workloads, is_program) ||
        std::ranges::any_of(read.neighbours, is_program, &NeighbourSpec::workload))
      return of_program;
    Scenario scenario(document);
    const Experiment& experiment = scenario.experiment;
    const JobSpec& job = experiment.job;
    const SimulationSpec& simulation = experiment.simulation;
    const Sizing& sizing = scenario.sizing();
    const Count listed = job.placement.accelerators.size();
    const Count ranks = job.placement.ranks.value_or(listed > 0 ? listed : sizing.accelerators);
    if (std::max(ranks, sizing.formula.endpoints()) > max_graph_endpoints) return overhead;

    const bool is_plain = job.placement.kind == PlacementSpec::Kind::packed && experiment.late_ranks.empty();
    const bool skips =
        simulation.fast_forward && experiment.neighbours.empty() && (is_plain || simulation.pacing == Pacing::lockstep);
    double flows = 0;
    const std::vector<const Workload*> workloads = job.one_for_each_algorithm();
    for (const Workload* workload : workloads) {
      const Algorithm& algorithm = *workload->algorithm();
      const JobShape shape = packed_shape(job.placement.groups.value_or(Groups{ranks}).size, experiment.fabric.server,
                                          experiment.fabric.domain_size(), experiment.fabric.coordinates);
      if (algorithm.needs_even_domains && !shape.is_even()) return overhead;
      const auto schedule = algorithm.schedule(shape, scenario.model(), workload->size());
      const Schedule::Dimensions& dimensions = schedule->dimensions();
      const bool is_short = skips && dimensions.steps > 0 && dimensions.channels == 1;
      const Count steps = is_short ? dimensions.steps / schedule->repeats(dimensions.steps / 2) : dimensions.steps;
      const Count sends = dimensions.shares_ports ? dimensions.max_sends : 1;
      flows += real(job.workloads.size() / workloads.size()) *
               (real(sizing.formula.endpoints()) +
                real(ranks * steps * dimensions.channels * sends) * experiment.routing.connections);
    }
    const double engine = find_engine(simulation.engine).slowness;
    return engine * (overhead + flows * real(1 + experiment.neighbours.size()));
  } catch (const Error&) {
    return overhead;
  }
}

}  // namespace

Shards::Shards(const Points& points, Count shards, const SweepOrigin& origin) : shards_(shards) {
  if (points.size() > (shards == 1 ? max_to_order : max_to_balance)) return;
  for (Count point = 0; point < points.size(); ++point) {
    const Count twin = points.without_seeds(point);
    costs_.push_back(twin < point ? costs_[twin] : estimate_cost(with_former_defaults(points.document(point), origin)));
  }
  order_.resize(costs_.size());
  std::iota(order_.begin(), order_.end(), 0U);
  std::stable_sort(order_.begin(), order_.end(),
                   [this](std::uint32_t a, std::uint32_t b) { return costs_[a] > costs_[b]; });

  using Load = std::pair<double, std::uint32_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (std::uint32_t shard = 0; shard < std::min(shards, points.size()); ++shard) loads.emplace(0, shard);
  shard_of_.resize(costs_.size());
  for (const std::uint32_t point : order_) {
    const auto [load, shard] = loads.top();
    loads.pop();
    loads.emplace(load + costs_[point], shard_of_[point] = shard);
  }
}

Count Shards::shard_of(Count point) const {
  if (!shard_of_.empty()) return shard_of_[point];
  return (point + scramble(point / shards_) % shards_) % shards_;  // each run of N points is dealt from a random start
}

}  // namespace fabricheck
