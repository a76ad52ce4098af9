#include "sim/study/engines.hpp"

#include <algorithm>

#include "sim/network/flow/phases.hpp"
#include "sim/network/flow/solvers/simgrid/simgrid_engine.hpp"

namespace fabricheck {
namespace {

bool uses_simgrid(const Experiment& experiment) { return experiment.simulation.engine != EngineKind::flow; }

void route_job(const ReplaySetup& setup, const Job& job) {
  TransferRouter(setup.network, setup.experiment.routing).route_all(job, [&](const RoutedTransfer& transfer) {
    if (transfer.table().bytes(transfer.flows()[0]) == 0 || !uses_simgrid(setup.experiment)) return;
    for (const FlowId flow : transfer.flows()) require_whole_flow(transfer.table(), flow);
  });
}

}  // namespace

void require_engine(const Experiment& experiment) {
  if (uses_simgrid(experiment)) require_simgrid();
}

void require_routes(const ReplaySetup& setup) {
  const Network& network = setup.network;
  const bool may_split = find_policy(setup.experiment.routing.policy).splits_flows;
  const bool may_fail =
      network.may_lack_paths || network.fabric.traits().isolated_rails || !network.tables.ports.empty();
  if (!may_fail && !(may_split && uses_simgrid(setup.experiment))) return;
  const JobSpec& job = setup.experiment.job;
  const Bytes largest = *std::max_element(job.sizes.begin(), job.sizes.end());
  for (const Algorithm& algorithm : job.algorithms) route_job(setup, setup.job(algorithm, largest));
  for (const Job& neighbour : setup.neighbours) route_job(setup, neighbour);
}

}  // namespace fabricheck
