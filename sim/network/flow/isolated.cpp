#include "sim/network/flow/isolated.hpp"

#include <cmath>
#include <map>

#include "sim/network/flow/transfer_router.hpp"

namespace fabricheck {
namespace {

using LinkUse = IsolatedCollectives::LinkUse;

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

// Adds the collective's transfers to the owners. Gives the closed form that it has if its `links` turn out to have
// owners.
std::optional<ClosedForm> survey(const PlacedSchedule& collective, const Network& network, TransferRouter& router,
                                 LinkOwners& owners, std::vector<LinkUse>& links) {
  const Schedule::Dimensions& dimensions = collective.schedule->dimensions();
  const bool is_streams = dimensions.stream_seconds > 0 && dimensions.groups == 1;
  ClosedForm found;
  std::map<std::uint32_t, LinkUse> uses;
  for (const Phase& phase : phases_of(*collective.schedule)) {
    found.phases.push_back({phase.steps, 0});
    found.edges.clear();
    router.route_step(collective, phase, [&](const RoutedTransfer& transfer) {
      owners.add(transfer, index(collective.accelerators[transfer.from % dimensions.ranks]),
                 index(collective.accelerators[transfer.to % dimensions.ranks]));
      if (!is_streams && !dimensions.is_ring) return;
      const double bytes = transfer.table().bytes(transfer.flows()[0]) * phase.steps;
      transfer.for_each_link([&](std::uint32_t link, double share) {
        LinkUse& use = uses[link];
        use = {link, use.flows + (phase.first_step == 0 ? 1 : 0), use.bytes + bytes * share};
      });
      found.traffic.transfers += phase.steps;
      found.traffic.bytes +=
          std::round(transfer.table().bytes(transfer.flows()[0]) * transfer.flows().size()) * phase.steps;
      found.edges.push_back(transfer.cost);
      found.phases.back().reducing = transfer.bytes_to_reduce * collective.model.network.gamma;
    });
  }
  if (found.edges.empty()) return std::nullopt;
  for (const auto& [link, use] : uses) {
    if (is_streams && use.bytes > network.capacities[link] * dimensions.stream_seconds) return std::nullopt;
    if (use.bytes > 0) links.push_back(use);
  }
  if (std::ranges::count(found.edges, found.edges[0].times, &ReferenceTimes::times) == std::ssize(found.edges)) {
    for (const auto& [steps, reducing] : found.phases)
      found.own_time = found.own_time + (found.edges[0] + ReferenceTimes::all(reducing)) * steps;
    found.edges = {};
  }
  return found;
}

}  // namespace

void IsolatedCollectives::add_loads(const ClosedForms& as_run, const Network& network, LinkLoads& loads) const {
  for (std::size_t number = 0; number < links.size(); ++number) {
    if (!as_run[number]) continue;
    const double runs = real(as_run[number]->runs);
    for (const auto& [link, flows, bytes] : links[number]) {
      loads[link].bytes += runs * bytes;
      loads[link].busy += runs * bytes / network.capacities[link];
      loads[link].peak_flows = std::max(loads[link].peak_flows, flows);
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
  for (const PlacedSchedule& collective : job.collectives)
    all.closed_forms.push_back(survey(collective, network, router, owners, all.links.emplace_back()));

  // Under a policy that watches the load, a flow may take any link of the network.
  const bool watches_load = find_policy(routing).watches_load;
  const auto is_private = [&](const LinkUse& use) {
    return owners.has_owner(use.link) &&
           (!watches_load || network.fabric.link_class(LinkId{use.link}).tier == Tier::scale_up);
  };
  for (std::size_t number = 0; number < all.links.size(); ++number) {
    if (!std::ranges::all_of(all.links[number], is_private)) all.closed_forms[number].reset();
  }
  return all;
}

}  // namespace fabricheck
