#include "sim/network/flow/fast_forward.hpp"

#include "common/tolerances.hpp"
#include "sim/network/flow/equal_shares.hpp"
#include "sim/network/flow/transfer_router.hpp"

namespace fabricheck {
namespace {

// A rank-channel is in one step at a time. So transfers of different phases never meet on a link if they all have the
// same sender, or all the same receiver.
class LinkUsers {
 public:
  explicit LinkUsers(std::size_t links) : users_(links) {}

  // False if this transfer could meet an earlier one.
  bool admit(std::uint32_t link, std::uint32_t phase, RankChannelId from, RankChannelId to, Count transfer) {
    Users& users = users_[link];
    if (users.phase == none) users = {transfer, phase, from, to};
    if (users.transfer == transfer) return true;
    if (users.phase == phase) return false;
    users = {transfer, phase, users.from == from ? from : none, users.to == to ? to : none};
    return users.from != none || users.to != none;
  }

 private:
  struct Users {
    Count transfer = 0;  // the latest
    std::uint32_t phase = none;
    RankChannelId from = none, to = none;  // none once they have differed
  };

  std::vector<Users> users_;
};

// Bounds on the time of some rank-channels so far.
class Bounds {
 public:
  void add(const ReferenceTimes& in_phase, const ReferenceTimes& chain) {
    slowest_ = later(slowest_, in_phase);
    lower_ = later(lower_, chain * (1 + tolerance::step));
  }

  // Returns whether the two bounds meet.
  bool end_phase() {
    upper_ = upper_ + std::exchange(slowest_, {});
    return later(lower_, upper_).times == lower_.times;
  }

 private:
  ReferenceTimes slowest_, lower_, upper_;
};

// Proves everything if no link is shared. If one is, `times` says only that the reference times agree.
Proved compare_timings(const Network& network, const PlacedSchedule& job, const RoutingSpec& routing) {
  const Schedule::Dimensions& dimensions = job.schedule->dimensions();
  const std::size_t rank_channels = dimensions.rank_channels();
  TransferRouter router(network, routing);
  LinkUsers users(network.capacities.size());
  bool is_exclusive = true;
  std::vector<ReferenceTimes> chains(rank_channels);
  std::vector<Bounds> of_groups(dimensions.groups);
  Bounds of_job;
  Count transfers = 0;
  for (const Phase& phase : phases_of(*job.schedule)) {
    std::vector<ReferenceTimes> longest(rank_channels);
    std::vector<double> to_reduce(rank_channels);
    router.route_step(job, phase, [&](const RoutedTransfer& transfer) {
      ++transfers;
      transfer.for_each_link([&](std::uint32_t link, double) {
        is_exclusive = is_exclusive && users.admit(link, phase.first_step, transfer.from, transfer.to, transfers);
      });
      const ReferenceTimes cost = transfer.cost;
      for (const RankChannelId end : {transfer.from, transfer.to}) longest[end] = later(longest[end], cost);
      to_reduce[transfer.to] += transfer.bytes_to_reduce;
    });

    for (RankChannelId rank_channel = 0; rank_channel < rank_channels; ++rank_channel) {
      const ReferenceTimes own =
          (longest[rank_channel] + ReferenceTimes::all(to_reduce[rank_channel] * job.model.network.gamma)) *
          phase.steps;
      chains[rank_channel] = chains[rank_channel] + own;
      of_groups[dimensions.group_of(rank_channel)].add(own, chains[rank_channel]);
      of_job.add(own, chains[rank_channel]);
    }
    if (!of_job.end_phase()) return Proved::nothing;
    for (Bounds& of_group : of_groups) {
      if (!of_group.end_phase()) return Proved::nothing;
    }
  }
  return is_exclusive ? Proved::everything : Proved::times;
}

}  // namespace

Proved compare_with_lockstep(const Network& network, const Job& job, const RoutingSpec& routing) {
  const PlacedSchedule* lone = job.lone_collective();
  if (lone == nullptr || !job.delays.empty() || find_policy(routing).watches_load || !is_repetitive(*lone->schedule))
    return Proved::nothing;
  const Proved proved = compare_timings(network, *lone, routing);
  return proved == Proved::times && !has_critical_links(network, *lone, routing) ? Proved::nothing : proved;
}

}  // namespace fabricheck
