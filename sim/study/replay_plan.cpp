#include "sim/study/replay_plan.hpp"

#include <numeric>

#include "common/flat_reply.hpp"
#include "common/process_pool.hpp"
#include "sim/network/flow/neighbours.hpp"

namespace fabricheck {
namespace {

using Shortcuts = FlatReply<Proved, std::uint32_t>;  // the items are the neighbours to keep

bool needs_proof(const SimulationSpec& spec) { return spec.fast_forward && spec.pacing == Pacing::rendezvous; }

Shortcuts find_shortcuts(const ReplaySetup& setup, const Prediction& prediction, const RunOptions& options) {
  const SimulationSpec& spec = setup.experiment.simulation;
  const RoutingSpec& routing = setup.experiment.routing;
  Shortcuts found{spec.fast_forward ? Proved::everything : Proved::nothing,
                  std::vector<std::uint32_t>(setup.neighbours.size())};
  if (!needs_proof(spec) && setup.neighbours.empty()) return found;
  const Job job = setup.job(prediction.algorithm, prediction.size);
  if (needs_proof(spec)) found.head = compare_with_lockstep(setup.network, job, routing);
  std::iota(found.items.begin(), found.items.end(), 0U);
  // The file of links has everyone's traffic.
  if (options.links_path.empty()) found.items = neighbours_that_matter(setup.network, job, setup.neighbours, routing);
  return found;
}

// A proof takes about as long as the replay that it permits, so large rows share the cores for it too.
std::vector<Shortcuts> find_all_shortcuts(const ReplaySetup& setup, const std::vector<Prediction>& predictions,
                                          const RunOptions& options) {
  constexpr std::size_t links_worth_a_process = 30'000;
  const bool is_shared = options.isolates_flow_engine && options.at_once > 1 && predictions.size() > 1 &&
                         setup.network.capacities.size() > links_worth_a_process;
  std::vector<Shortcuts> all;
  std::vector<Task> tasks;
  for (const Prediction& prediction : predictions) {
    if (!is_shared) {
      all.push_back(find_shortcuts(setup, prediction, options));
      continue;
    }
    tasks.push_back({"the planning of " + prediction.name(),
                     [&](const auto& /*on_progress*/) { return find_shortcuts(setup, prediction, options).bytes(); }});
  }
  if (!is_shared) return all;
  for (const std::string& reply : run_in_children(tasks, options.at_once, {})) all.push_back(Shortcuts::from(reply));
  return all;
}

}  // namespace

std::vector<RowPlan> plan_rows(const ReplaySetup& setup, const std::vector<Prediction>& predictions,
                               const RunOptions& options) {
  const EngineKind kind = setup.experiment.simulation.engine;
  const std::vector<EngineKind> engines =
      kind == EngineKind::both ? std::vector{EngineKind::simgrid, EngineKind::flow} : std::vector{kind};
  std::vector<RowPlan> plans;
  for (const auto& [proved, neighbours] : find_all_shortcuts(setup, predictions, options)) {
    const std::size_t row = plans.size();
    RowPlan& plan = plans.emplace_back(RowPlan{proved, neighbours, {}, {}});
    const bool files_allow_skipping =
        !options.logs_flows() && (options.links_path.empty() || proved == Proved::everything);
    for (const EngineKind engine : engines) {
      const bool is_first = engine == engines.front();
      const bool is_reported = is_first && neighbours.empty();
      plan.alone.push_back(
          {row, engine, is_reported, proved != Proved::nothing && (!is_reported || files_allow_skipping), {}});
      if (!neighbours.empty()) plan.beside_neighbours.push_back({row, engine, is_first, false, neighbours});
    }
  }
  return plans;
}

}  // namespace fabricheck
