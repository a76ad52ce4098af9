#include "sim/study/replay_setup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "sim/analysis/row.hpp"
#include "sim/placement/jobs.hpp"
#include "sim/placement/uneven_domains.hpp"
#include "sim/study/conditions.hpp"

namespace fabricheck {

ReplaySetup::ReplaySetup(Scenario& scenario)
    : experiment(scenario.experiment),
      network(scenario.network()),
      placement(scenario.placement()),
      model(scenario.model()),
      findings(apply_faults(network, experiment.faults, experiment.fault_seed)) {
  // A tree of switches takes single links out of a bundle.
  const bool has_trees = experiment.runs_any(&Algorithm::reduces_in_switches);
  if (policy_for(network.fabric, experiment.routing).splits_flows && !has_trees)
    network.bundles = {network.fabric, network.capacities};
  require_late_ranks(experiment, placement.size());
  add_neighbours();
  if (const double tolerance = experiment.simulation.rate_tolerance.value_or(0); tolerance > 0)
    findings.push_back(
        fmt::format("the simulated times are {}: a full link's load may be that far from its capacity, and a time may "
                    "be off by more",
                    approximate_by(tolerance)));
}

void ReplaySetup::add_neighbours() {
  if (experiment.neighbours.empty()) return;
  const Servers& servers = network.fabric.servers();
  Placement taken;
  for (const AcceleratorId own : placement) {
    const IdRange<AcceleratorId> alone(index(own), index(own) + 1);
    for (const AcceleratorId each :
         experiment.job.placement.takes_servers ? servers.accelerators(servers.server_of(own)) : alone)
      taken.push_back(each);
  }
  for (const NeighbourSpec& spec : experiment.neighbours) {
    const std::string& key = spec.placement.key;
    const Placement own = place(spec.placement, network.fabric, taken);
    require_two_ranks(spec, own.size());
    std::sort(taken.begin(), taken.end());
    const auto shared = std::count_if(
        own.begin(), own.end(), [&](AcceleratorId id) { return std::binary_search(taken.begin(), taken.end(), id); });
    if (shared > 0) {
      findings.push_back(fmt::format("{} shares {}, and their ports, with another job", key,
                                     counted(static_cast<Count>(shared), "accelerator")));
    }
    try {
      const JobShape shape = shape_of_groups(own, spec.placement, servers, {&spec.algorithm, 1});
      require_fit(
          spec.algorithm, shape, spec.placement, experiment.fabric, [this] { return network.fabric; }, taken);
      const CostModel costs = on_ports_of(own, network.fabric, model);
      neighbour_periods.push_back(predict(spec.algorithm, shape, costs, spec.size).time);
      if (spec.algorithm.verify) spec.algorithm.verify(shape, costs, spec.size);
      neighbours.push_back(make_job(spec.algorithm, spec.size, own, spec.placement.groups, network.fabric, costs));
    } catch (const Error& error) {
      throw bad_key(key + ".algorithm",
                    (error.key().starts_with("algorithms") ? error.key() + ": " : "") + error.what());
    }
    taken.insert(taken.end(), own.begin(), own.end());
    neighbours.back().delays.assign(own.size(), spec.start.seconds);
    neighbours.back().name = key;
    for (PlacedSchedule& collective : neighbours.back().collectives) collective.name = key;
  }
}

Job ReplaySetup::job(const Algorithm& algorithm, Bytes size) const {
  Job job = make_job(algorithm, size, placement, experiment.job.placement.groups, network.fabric, model);
  if (experiment.late_ranks.empty()) return job;
  std::vector<double> delays(placement.size());
  for (const LateRank& late : experiment.late_ranks) delays[late.rank] += late.delay.seconds;
  for (const Rank rank : job.user_ranks) job.delays.push_back(delays[index(rank)]);
  if (!algorithm.is_nccl()) return job;
  // A group's streams begin together.
  const std::size_t group_size = job.delays.size() / job.groups;
  for (std::size_t first = 0; first < job.delays.size(); first += group_size) {
    const std::span<double> of_group = std::span(job.delays).subspan(first, group_size);
    std::ranges::fill(of_group, std::ranges::max(of_group));
  }
  return job;
}

}  // namespace fabricheck
