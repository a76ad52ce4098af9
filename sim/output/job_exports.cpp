#include "sim/output/job_exports.hpp"

#include <fmt/format.h>

#include <cmath>

#include "collectives/workloads/goal/goal.hpp"
#include "common/text.hpp"
#include "sim/output/simgrid_platform.hpp"
#include "sim/study/replay_setup.hpp"
#include "topology/family.hpp"

namespace fabricheck {
namespace {

// Refuses what no format holds. `format` is as in "a GOAL file".
void require_expressible(const Experiment& experiment, const std::string& format) {
  experiment.fabric.family->require_runnable(experiment.fabric);
  if (!experiment.neighbours.empty())
    throw bad_key("neighbours", format + " has no neighbours; leave them out, as with --set neighbours=null");
  if (!experiment.late_ranks.empty())
    throw bad_key(experiment.late_ranks.front().key, format + " has no late ranks; leave this fault out");
  if (experiment.simulation.pacing == Pacing::lockstep)
    throw bad_key("simulation.pacing", format + " has no barrier between steps; write rendezvous");
  const std::string key = experiment.job.placement.key + ".algorithms";
  if (experiment.runs_any(&Algorithm::reduces_in_switches))
    throw bad_key(
        key, format + " has no switches that reduce, so it cannot express in-network; choose another, such as ring");
  if (experiment.runs_any(&Algorithm::is_nccl))
    throw bad_key(key, format + " lacks the rates and latencies of nccl; choose another algorithm, such as ring");
}

// A platform has one host for each accelerator, and one route for each pair of them.
void require_one_route_a_pair(const ReplaySetup& setup, const Job& job) {
  const Fabric& fabric = setup.network.fabric;
  const bool has_rails = setup.network.spec.server.ports > fabric.servers().stripes();
  if (job.program->ranks_are_servers && setup.network.spec.server.accelerators > 1)
    throw bad_key("workload.rank",
                  "a SimGrid platform has a host for each accelerator, and none for a server; write accelerator");
  if (std::ranges::any_of(job.collectives, [](const PlacedSchedule& one) { return !one.relays.empty(); }) &&
      has_rails && fabric.has_scale_up() && !fabric.traits().isolated_rails && !setup.experiment.routing.cross_rail) {
    throw bad_key("routing.cross_rail",
                  "a SimGrid platform has one route for each pair, but by default only the all-to-all changes rail "
                  "over the scale-up links; write scale-up or network");
  }
}

}  // namespace

std::vector<std::string> export_platform(Scenario& scenario, const std::string& folder) {
  const Experiment& experiment = scenario.experiment;
  const ReplaySetup setup(scenario);
  scenario.predictions();  // throws if an algorithm does not fit the job
  require_expressible(experiment, "a SimGrid platform");
  if (experiment.job.reduce_rate)
    throw bad_key("job.reduce_rate", "on a SimGrid platform reducing takes no time; leave this key out");
  std::vector<Job> jobs;
  const Workload* last = nullptr;
  for (const Prediction& row : scenario.predictions()) {
    const Workload& workload = *row.workload;
    // Only the user's formulas can give another size other pairs.
    if (last != nullptr && last->name() == workload.name() && workload.basis() != Basis::formula) continue;
    require_one_route_a_pair(setup, jobs.emplace_back(setup.job(workload)));
    last = &workload;
  }
  return export_simgrid(folder, setup.network, experiment.routing, setup.placement, jobs);
}

void export_goal(Scenario& scenario, const std::string& path) {
  const std::vector<Prediction>& rows = scenario.predictions();
  if (rows[0].workload->name() == "traffic")
    throw bad_key("workload.traffic", "a GOAL file has no messages that start by the clock; `run --flows` lists these");
  if (rows.size() > 1) {
    throw bad_key("job", "a GOAL file holds one algorithm at one size; choose them, as in --set job.algorithms=" +
                             escape_shell(rows[0].workload->name()) + " --set job.sizes=1MiB");
  }
  scenario.verify_schedules();
  require_expressible(scenario.experiment, "a GOAL file");
  const ReplaySetup setup(scenario);
  const Job job = setup.job(*rows[0].workload);
  const PlacedSchedule* lone = job.lone_collective();
  if (lone == nullptr && !job.collectives.empty())
    throw bad_key("workload", "GOAL has no collectives, so it cannot express " + rows[0].workload->name());
  OutputFile file(path);
  write_goal(lone != nullptr ? as_program(*lone->schedule, lone->size, job.model.network.gamma) : *job.program,
             job.user_ranks, file);
  file.commit();
}

}  // namespace fabricheck
