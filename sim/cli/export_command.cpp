#include "collectives/program/goal.hpp"
#include "common/text.hpp"
#include "sim/cli/loading.hpp"
#include "sim/output/simgrid_platform.hpp"
#include "sim/replay/jobs.hpp"
#include "sim/run/replay_setup.hpp"
#include "topology/export/exports.hpp"

namespace fabricheck {
namespace {

std::vector<std::string> export_platform(Scenario& scenario, const std::string& folder) {
  const Experiment& experiment = scenario.experiment;
  const ReplaySetup setup(scenario);
  scenario.predictions();  // throws if an algorithm does not fit the job
  if (experiment.runs_any(&Algorithm::reduces_in_switches))
    throw bad_key("job.algorithms", "a SimGrid platform has no switches that reduce, so it cannot express in-network");
  std::vector<Job> jobs;
  for (const Algorithm& algorithm : experiment.job.algorithms) {
    for (const Bytes size : experiment.job.sizes) {
      jobs.push_back(setup.job(algorithm, size));
      if (!algorithm.is_nccl() && algorithm.origin != Origin::formulas) break;  // its pairs are those of every size
    }
  }
  std::vector<std::string> notes = export_simgrid(folder, setup.network, experiment.routing, setup.placement, jobs);
  if (!setup.neighbours.empty() || !experiment.late_ranks.empty())
    notes.emplace_back("a platform has no neighbours and no late ranks");
  return notes;
}

void export_goal(Scenario& scenario, const std::string& path, Console& console) {
  const Experiment& experiment = scenario.experiment;
  const std::vector<Prediction> rows = scenario.predictions();
  if (rows.size() > 1) {
    throw bad_key("job", "a GOAL file holds one algorithm at one size; choose them, as in --set job.algorithms=" +
                             escape_shell(rows[0].algorithm.name) + " --set job.sizes=1MiB");
  }
  scenario.verify_schedules();
  const Algorithm& algorithm = rows[0].algorithm;
  if (algorithm.reduces_in_switches)
    throw bad_key("job.algorithms", "GOAL has no switches that reduce, so it cannot express in-network");
  const Job job = make_job(algorithm, rows[0].size, scenario.placement(), experiment.job.placement.groups,
                           scenario.fabric(), scenario.model());
  const PlacedSchedule* lone = job.lone_collective();
  if (lone == nullptr && !job.collectives.empty())
    throw bad_key("workload", "GOAL has no collectives, so it cannot express " + algorithm.name);
  OutputFile file(path);
  write_goal(lone != nullptr ? as_program(*lone->schedule, lone->size, job.model.network.gamma) : *job.program,
             job.user_ranks, file);
  file.commit();
  if (algorithm.is_nccl())
    console.note(
        "each stream of nccl is written as one message, without its rate, so the file will not take nccl's time");
  if (!job.program->is_buffered)
    console.note(
        "in GOAL a send does not wait for its receiver, and those of one NIC go in turn, so the time may differ");
  if (!experiment.neighbours.empty() || !experiment.late_ranks.empty())
    console.note("the file has no neighbours and no late ranks");
}

}  // namespace

std::vector<std::string> export_formats() {
  std::vector<std::string> names{"simgrid", "goal"};
  for (const ExportFormat& format : fabric_exports) names.emplace_back(format.name);
  return names;
}

Status export_command(const Arguments& arguments) {
  return with_experiment(arguments, [&](Scenario& scenario, Console& console) {
    for (const ExportFormat& format : fabric_exports) {
      if (format.name != arguments.export_as) continue;
      OutputFile file(arguments.output);
      format.write(scenario.network(), file);
      file.commit();
      return Status::fine;
    }
    if (arguments.export_as == "goal") {
      export_goal(scenario, arguments.output, console);
      return Status::fine;
    }
    for (const std::string& note : export_platform(scenario, arguments.output)) console.note(note);
    return Status::fine;
  });
}

}  // namespace fabricheck
