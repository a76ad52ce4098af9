#include "tests/support/replays.hpp"

#include <cstring>

#include "collectives/workloads/collective/workload.hpp"
#include "sim/network/flow/replay.hpp"
#include "sim/study/replay_setup.hpp"
#include "tests/support/fabrics.hpp"
#include "tests/support/jobs.hpp"

namespace fabricheck::test {

Experiment all_reduce_on(const FabricSpec& fabric, std::string_view algorithm, Bytes size) {
  Experiment experiment = default_experiment();
  experiment.fabric = fabric;
  experiment.job.workloads = {collective_workload(all_reduce(algorithm), size)};
  return experiment;
}

ResultRow checked_replay(const Experiment& experiment, const SolverFactory& make_solver) {
  Scenario scenario(experiment);
  const ReplaySetup setup(scenario);
  const Fabric& fabric = setup.network.fabric;
  const Prediction prediction = scenario.predictions()[0];
  const std::string reply = in_child([&] {
    LinkLoads loads;
    const ReplaySummary audited = replay({setup.network, experiment.routing, experiment.simulation},
                                         setup.job(*prediction.workload), {}, {}, *make_solver(), loads);
    return std::string(reinterpret_cast<const char*>(&audited), sizeof audited);
  });
  ReplaySummary summary;
  std::memcpy(&summary, reply.data(), sizeof summary);
  return check_row(prediction, setup.context, {summary, summary}, "test", experiment.simulation.tolerance, fabric);
}

}  // namespace fabricheck::test
