#include "sim/study/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "sim/network/ideal/longest_chain.hpp"
#include "sim/placement/jobs.hpp"

namespace fabricheck {
namespace {

std::vector<std::string> load_one(Workload& workload, PlacementSpec& placement, Experiment& experiment,
                                  bool is_scale_up_stated) {
  const ServerShape& server = experiment.fabric.server;
  return for_workload(workload, placement, [&] {
    std::vector<std::string> notes = workload.load({server.accelerators, is_scale_up_stated});
    placement.takes_servers = workload.rank_kind() == RankKind::server;
    if (placement.takes_servers && !workload.names_ports()) {
      constexpr Count max_flows = 1024;
      if (server.ports * experiment.routing.connections > max_flows)
        throw bad_key("workload.rank", "a server's ports times routing.connections are past the limit of 1,024");
      experiment.routing.ports_of_message = narrow(server.ports);
    }
    const std::optional<Count> ranks = workload.ranks();
    if (ranks && placement.ranks.value_or(*ranks) != ranks)
      throw bad_key(placement.key + ".ranks", fmt::format("the workload has {}", counted(*ranks, "rank")));
    if (ranks) placement.ranks = ranks;
    return notes;
  });
}

}  // namespace

std::vector<std::string> load_workloads(Experiment& experiment, bool is_scale_up_stated) {
  std::vector<std::string> notes;
  const auto load = [&](Workload& workload, PlacementSpec& placement) {
    for (const std::string& note : load_one(workload, placement, experiment, is_scale_up_stated)) {
      if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
  };
  for (const std::shared_ptr<Workload>& workload : experiment.job.workloads) load(*workload, experiment.job.placement);
  for (NeighbourSpec& neighbour : experiment.neighbours) load(*neighbour.workload, neighbour.placement);
  return notes;
}

double share_of_message(const Workload& workload, const ServerShape& server) {
  const bool is_server = workload.rank_kind() == RankKind::server;
  if (!workload.names_ports()) return is_server ? real(server.accelerators) : 1;
  return 1 / std::max(server.ports_per_accelerator(), is_server ? 0.0 : 1.0);
}

JobContext context_of(JobShape shape, CostModel model) { return {std::move(shape), std::move(model), longest_chain}; }

JobContext context_of(JobShape shape, CostModel model, const Placement& placement, const Fabric& fabric) {
  JobContext context = context_of(std::move(shape), model);
  context.place_of_group = [&placement, &fabric, model = std::move(model)](std::span<const Rank> members) {
    return place_of_group(members, placement, fabric, model);
  };
  context.domains_span_servers = fabric.servers().domains_span_servers();
  return context;
}

// ATLAHS writes a server as one rank with a NIC for each GPU, and other tools write a rank for each GPU.
void require_one_kind_of_rank(const Workload& workload, const PlacementSpec& spec, const Fabric& fabric,
                              const Placement& taken) {
  if (!workload.names_ports() || workload.rank_kind() || spec.kind == PlacementSpec::Kind::accelerators) return;
  PlacementSpec as_servers = spec;
  as_servers.takes_servers = true;
  as_servers.ranks.reset();
  if (fabric.servers().count() == fabric.servers().accelerator_count() ||
      place(as_servers, fabric, taken).size() < spec.ranks)
    return;
  throw bad_key("workload.rank",
                "the file names several NICs, and its ranks would fit as accelerators or as whole servers; write rank: "
                "server if a rank is a host with all its ports, as in ATLAHS, and otherwise rank: accelerator");
}

Error blamed(const Error& error, const Workload& workload, const PlacementSpec& owner) {
  std::string key = error.key().empty() && !workload.buffer() ? "workload." + workload.name() : error.key();
  std::string message = error.what();
  if (owner.key.starts_with("neighbours") && key.starts_with("workload")) {
    key = owner.key + "." + key;
  } else if (owner.key.starts_with("neighbours") && workload.buffer() && !key.starts_with(owner.key + ".collective")) {
    if (key.starts_with("algorithms")) message = key + ": " + message;
    key = owner.key + ".algorithm";
  }
  return {error.status(), message, key, error.cause()};
}

}  // namespace fabricheck
