#include "sim/study/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "sim/study/replay_setup.hpp"
#include "topology/family.hpp"

namespace fabricheck {
namespace {

void require_enough_to_draw(const FaultSpec& fault, const Parts& parts) {
  Count cables = 0;
  for (const Tier tier : kinds_of().tiers) {
    if (fault.tier ? name_of(tier) == *fault.tier : tier != Tier::endpoint) cables += parts[tier];
  }
  const bool draws_cables = fault.target == FaultSpec::Target::cables;
  const Count most = draws_cables ? cables : parts.switches();
  if (fault.name || fault.count <= most) return;
  const std::string kind =
      !draws_cables ? "switches" : (fault.tier ? *fault.tier + " cables" : "cables between switches");
  throw bad_fit(fault.key,
                fmt::format("cannot draw {} from {} {}", format_count(fault.count), format_count(most), kind));
}

// A neighbour that lists its accelerators may share them, and whole servers need the graph, so neither takes room here.
void require_room_for_neighbours(const Experiment& experiment, Count accelerators, Count room) {
  for (const NeighbourSpec& neighbour : experiment.neighbours) {
    const PlacementSpec& spec = neighbour.placement;
    if (spec.kind == PlacementSpec::Kind::accelerators)
      require_two_ranks(neighbour, ranks_within(spec, listed_accelerators(spec, accelerators).size()));
    if (spec.kind == PlacementSpec::Kind::accelerators || spec.kind == PlacementSpec::Kind::hosts || spec.takes_servers)
      continue;
    const Count ranks = ranks_within(spec, room);
    require_two_ranks(neighbour, ranks);
    room -= ranks;
  }
}

}  // namespace

void require_conditions(Scenario& scenario) {
  const Experiment& experiment = scenario.experiment;
  const Sizing& sizing = scenario.sizing();
  if (scenario.has_graph()) {
    policy_for(scenario.fabric(), experiment.routing);
    if (!experiment.faults.empty() || !experiment.neighbours.empty() || !experiment.routing.file.empty())
      static_cast<void>(ReplaySetup(scenario));
  } else {
    policy_for(FabricLayout{experiment.fabric.scale_up.has_value(), sizing.isolated_rails}, experiment.routing);
  }
  const PlacementSpec& job = experiment.job.placement;
  const bool is_listed = job.kind == PlacementSpec::Kind::accelerators || job.kind == PlacementSpec::Kind::hosts;
  const Count ranks =
      is_listed || job.takes_servers ? scenario.placement().size() : ranks_within(job, sizing.accelerators);
  require_late_ranks(experiment, ranks);
  if (scenario.has_graph()) return;
  for (const FaultSpec& fault : experiment.faults) require_enough_to_draw(fault, sizing.as_built());
  require_room_for_neighbours(experiment, sizing.accelerators, sizing.accelerators - ranks);
  if (!experiment.routing.file.empty()) LineReader{experiment.routing.file};
}

void require_late_ranks(const Experiment& experiment, Count ranks) {
  for (const LateRank& late : experiment.late_ranks) {
    if (late.rank >= ranks)
      throw bad_fit(late.key, fmt::format("there is no rank {}; they run from 0 to {}", late.rank, ranks - 1));
  }
}

void require_two_ranks(const NeighbourSpec& neighbour, Count ranks) {
  if (neighbour.placement.groups.value_or(Groups{ranks}).size >= 2) return;
  throw bad_fit(
      neighbour.placement.key,
      fmt::format("a neighbour needs two ranks or more, and this one has {}; list its accelerators, or leave it "
                  "some with job.ranks",
                  std::min<Count>(ranks, 1)));
}

}  // namespace fabricheck
