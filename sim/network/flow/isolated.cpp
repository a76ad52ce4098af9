#include "sim/network/flow/isolated.hpp"

#include <cmath>
#include <map>

#include "sim/network/flow/phases.hpp"

namespace fabricheck {
namespace {

// The one sender and the one receiver that all the transfers on each link have, if they do.
class LinkOwners {
 public:
  explicit LinkOwners(std::size_t links) : owners_(links) {}

  // With `none` for its ends, a transfer may be under way at any time.
  void add(const RoutedTransfer& transfer, std::uint32_t from, std::uint32_t to) {
    transfer.for_each_link([&](std::uint32_t link, double) {
      Owners& owners = owners_[link];
      if (!owners.is_used) owners = {from, to, true};
      if (owners.from != from) owners.from = none;
      if (owners.to != to) owners.to = none;
    });
  }

  [[nodiscard]] bool has_owner(std::uint32_t link) const {
    return owners_[link].from != none || owners_[link].to != none;
  }

 private:
  struct Owners {
    std::uint32_t from = none, to = none;
    bool is_used = false;
  };

  std::vector<Owners> owners_;
};

// Adds its transfers to the owners. Gives what it would be if its links turn out to have owners.
std::optional<IsolatedCollective> survey(const PlacedSchedule& collective, const Network& network,
                                         TransferRouter& router, LinkOwners& owners) {
  const Schedule::Dimensions& dimensions = collective.schedule->dimensions();
  const bool is_streams = dimensions.stream_seconds > 0 && dimensions.groups == 1;
  IsolatedCollective found;
  std::map<std::uint32_t, IsolatedCollective::LinkUse> uses;
  for (const Phase& phase : phases_of(*collective.schedule)) {
    found.phases.push_back({phase.steps, 0});
    found.edges.clear();
    router.route_step(collective, phase, [&](const RoutedTransfer& transfer) {
      owners.add(transfer, index(collective.accelerators[transfer.from % dimensions.ranks]),
                 index(collective.accelerators[transfer.to % dimensions.ranks]));
      if (!is_streams && !dimensions.is_ring) return;
      const double bytes = transfer.table().bytes(transfer.flows()[0]) * phase.steps;
      transfer.for_each_link([&](std::uint32_t link, double share) {
        IsolatedCollective::LinkUse& use = uses[link];
        use = {link, use.flows + (phase.first_step == 0 ? 1 : 0), use.bytes + bytes * share};
      });
      found.transfers += phase.steps;
      found.bytes += std::round(transfer.table().bytes(transfer.flows()[0]) * transfer.flows().size()) * phase.steps;
      found.edges.push_back(transfer.cost);
      found.phases.back().reducing = transfer.bytes_to_reduce * collective.model.network.gamma;
    });
  }
  if (found.edges.empty()) return std::nullopt;
  for (const auto& [link, use] : uses) {
    if (is_streams && use.bytes > network.capacities[link] * dimensions.stream_seconds) return std::nullopt;
    if (use.bytes > 0) found.links.push_back(use);
  }
  if (std::ranges::count(found.edges, found.edges[0].times, &Clocks::times) == std::ssize(found.edges)) {
    for (const auto& [steps, reducing] : found.phases)
      found.own_time = found.own_time + (found.edges[0] + Clocks::all(reducing)) * steps;
    found.edges = {};
  }
  return found;
}

}  // namespace

void IsolatedCollective::run(std::span<Leaving> members, const Leaving& last_entry) {
  ++runs;
  if (edges.empty())
    return void(
        std::ranges::fill(members, Leaving{last_entry.time + own_time[Clocks::alone], last_entry.clocks + own_time}));
  const auto end_of_edge = [this](std::size_t edge, const Leaving& from, const Leaving& to) {
    return Leaving{std::max(from.time, to.time) + edges[edge][Clocks::alone],
                   later(from.clocks, to.clocks) + edges[edge]};
  };
  const std::size_t last = members.size() - 1;
  for (const auto& [steps, reducing] : phases) {
    for (std::uint32_t step = 0; step < steps; ++step) {
      const Leaving closing = end_of_edge(last, members[last], members[0]);
      Leaving received = closing;
      for (std::size_t rank = 0; rank <= last; ++rank) {
        const Leaving sent = rank == last ? closing : end_of_edge(rank, members[rank], members[rank + 1]);
        members[rank] = {std::max(received.time, sent.time) + reducing,
                         later(received.clocks, sent.clocks) + Clocks::all(reducing)};
        received = sent;
      }
    }
  }
}

IsolatedCollectives find_isolated(const Network& network, const Job& job, std::span<const Job* const> neighbours,
                                  const RoutingSpec& routing) {
  TransferRouter router(network, routing);
  LinkOwners owners(network.capacities.size());
  const auto add_at_any_time = [&owners](const RoutedTransfer& transfer) { owners.add(transfer, none, none); };
  router.route_sends(job, add_at_any_time);
  for (const Job* neighbour : neighbours) router.route_all(*neighbour, add_at_any_time);
  IsolatedCollectives all;
  for (const PlacedSchedule& collective : job.collectives) all.push_back(survey(collective, network, router, owners));

  // Under a policy that watches the load, a flow may take any link of the network.
  const bool watches_load = find_policy(routing.policy).watches_load;
  const auto is_private = [&](const IsolatedCollective::LinkUse& use) {
    return owners.has_owner(use.link) &&
           (!watches_load || network.fabric.link_class(LinkId{use.link}).tier == Tier::scale_up);
  };
  for (std::optional<IsolatedCollective>& one : all) {
    if (one && !std::ranges::all_of(one->links, is_private)) one.reset();
  }
  return all;
}

}  // namespace fabricheck
