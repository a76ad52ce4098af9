#include "sim/output/job_exports.hpp"

#include <fmt/format.h>

#include <cmath>

#include "collectives/program/goal.hpp"
#include "common/text.hpp"
#include "sim/engine/flow/flow_engine.hpp"
#include "sim/output/simgrid_platform.hpp"
#include "sim/replay/jobs.hpp"
#include "sim/run/replay_setup.hpp"

namespace fabricheck {
namespace {

// Refuses what no format holds. `format` is as in "a GOAL file".
void require_expressible(const Experiment& experiment, const std::string& format) {
  if (!experiment.neighbours.empty())
    throw bad_key("neighbours", format + " has no neighbours; leave them out, as with --set neighbours=null");
  if (!experiment.late_ranks.empty())
    throw bad_key(experiment.late_ranks.front().key, format + " has no late ranks; leave this fault out");
  if (experiment.runs_any(&Algorithm::reduces_in_switches)) {
    throw bad_key(
        experiment.workload ? "workload.algorithms" : "job.algorithms",
        format + " has no switches that reduce, so it cannot express in-network; choose another, such as ring");
  }
}

double replayed_time(const ReplaySetup& setup, const Job& job, Pacing pacing) {
  ReplayOptions options{};
  options.routing = setup.experiment.routing;
  options.pacing = pacing;
  LinkLoads loads;
  return replay(setup.network, job, options, *make_flow_engine(), loads).time;
}

void require_same_time(const ReplaySetup& setup, const Prediction& row, const Job& job, OutputFile& file) {
  constexpr double allowed = 1e-3;  // GOAL rounds computations to nanoseconds
  file.flush();
  LineReader reader(file.draft());
  std::vector<std::string> notes;
  Algorithm read_back;
  read_back.origin = Origin::workload;
  read_back.program = [program = std::make_shared<const Program>(read_goal(reader, notes))](const CostModel&, Bytes) {
    return program;
  };
  const Job of_file = make_job(read_back, 0, setup.placement, {}, setup.network.fabric.servers(), setup.model);
  const double own = replayed_time(setup, job, setup.experiment.simulation.pacing);
  const double exported = replayed_time(setup, of_file, Pacing::rendezvous);
  if (std::fabs(exported - own) <= allowed * own) return;
  throw bad_key(
      row.is_workload() ? "workload" : "job.algorithms",
      fmt::format("{} takes {} on this fabric, but its GOAL file would take {}. In GOAL a send has no rate of "
                  "its own and waits for no receiver or barrier, and those of one NIC go in turn. Add "
                  "--inexact to write its messages all the same",
                  row.name(), format_seconds(own), format_seconds(exported)));
}

}  // namespace

std::vector<std::string> export_platform(Scenario& scenario, const std::string& folder) {
  const Experiment& experiment = scenario.experiment;
  const ReplaySetup setup(scenario);
  scenario.predictions();  // throws if an algorithm does not fit the job
  require_expressible(experiment, "a SimGrid platform");
  if (experiment.runs_any(&Algorithm::is_nccl)) {
    throw bad_key(experiment.workload ? "workload.algorithms" : "job.algorithms",
                  "a SimGrid platform lacks the rates and latencies of nccl; choose another algorithm, such as ring");
  }
  if (experiment.job.reduce_rate)
    throw bad_key("job.reduce_rate", "on a SimGrid platform reducing takes no time; leave this key out");
  if (experiment.simulation.pacing == Pacing::lockstep)
    throw bad_key("simulation.pacing", "a SimGrid platform has no barrier between steps; write rendezvous");
  std::vector<Job> jobs;
  for (const Algorithm& algorithm : experiment.job.algorithms) {
    for (const Bytes size : experiment.job.sizes) {
      jobs.push_back(setup.job(algorithm, size));
      if (algorithm.origin != Origin::formulas) break;  // its pairs are those of every size
    }
  }
  return export_simgrid(folder, setup.network, experiment.routing, setup.placement, jobs);
}

void export_goal(Scenario& scenario, const std::string& path, bool may_be_inexact) {
  const std::vector<Prediction> rows = scenario.predictions();
  if (rows.size() > 1) {
    throw bad_key("job", "a GOAL file holds one algorithm at one size; choose them, as in --set job.algorithms=" +
                             escape_shell(rows[0].algorithm.name) + " --set job.sizes=1MiB");
  }
  scenario.verify_schedules();
  require_expressible(scenario.experiment, "a GOAL file");
  const ReplaySetup setup(scenario);
  const Job job = setup.job(rows[0].algorithm, rows[0].size);
  const PlacedSchedule* lone = job.lone_collective();
  if (lone == nullptr && !job.collectives.empty())
    throw bad_key("workload", "GOAL has no collectives, so it cannot express " + rows[0].algorithm.name);
  OutputFile file(path);
  write_goal(lone != nullptr ? as_program(*lone->schedule, lone->size, job.model.network.gamma) : *job.program,
             job.user_ranks, file);
  if (!may_be_inexact) require_same_time(setup, rows[0], job, file);
  file.commit();
}

}  // namespace fabricheck
