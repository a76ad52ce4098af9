#include "sim/network/flow/neighbours.hpp"

#include <algorithm>

#include "common/partition.hpp"
#include "sim/network/flow/transfer_router.hpp"

namespace fabricheck {
namespace {

// Joins the jobs that have a link in common.
class Meetings {
 public:
  Meetings(const Network& network, const RoutingSpec& routing, std::size_t jobs)
      : fabric_(network.fabric),
        watches_load_(find_policy(routing).watches_load),
        router_(network, routing),
        first_jobs_(network.capacities.size() + 1, none),
        sets_(jobs) {}

  void add(const PlacedSchedule& collective, std::uint32_t number, const Phase& phase) {
    router_.route_step(collective, phase, [&](const RoutedTransfer& transfer) { add(transfer, number); });
  }

  void add_sends(const Job& job, std::uint32_t number) {
    router_.route_sends(job, [&](const RoutedTransfer& transfer) { add(transfer, number); });
  }

  // Gives the earlier jobs that this one does not meet, even by way of others.
  std::vector<std::uint32_t> apart_from(std::uint32_t number) {
    std::vector<std::uint32_t> others;
    for (std::uint32_t other = 0; other < number; ++other) {
      if (sets_.find(other) != sets_.find(number)) others.push_back(other);
    }
    return others;
  }

 private:
  void add(const RoutedTransfer& transfer, std::uint32_t number) {
    transfer.for_each_link([&](std::uint32_t link, double) {
      std::uint32_t& first = is_anyones(LinkId{link}) ? first_jobs_.back() : first_jobs_[link];
      if (first == none) first = number;
      if (first != number) sets_.join(first, number);
    });
  }

  // Under a policy that watches the load, a flow may take, or be turned away by, any link between switches.
  [[nodiscard]] bool is_anyones(LinkId link) const {
    const Tier tier = fabric_.link_class(link).tier;
    return watches_load_ && tier != Tier::endpoint && tier != Tier::scale_up;
  }

  const Fabric& fabric_;
  bool watches_load_;
  TransferRouter router_;
  std::vector<std::uint32_t> first_jobs_;  // by link; the last stands for all those that are anyone's
  Partition sets_;
};

bool is_too_long_to_route(const Job& neighbour, const Job& job) {
  constexpr Count quick = 1U << 22U;  // transfers, which take a fraction of a second
  Count own = job.program->sends();
  for (const PlacedSchedule& each : job.collectives)
    own += each.of.times * each.schedule->dimensions().rank_channels() * each.schedule->dimensions().steps;
  if (std::ranges::any_of(std::array{&neighbour, &job}, [](const Job* one) {
        return one->program->traffic && one->program->traffic->pair_count() > quick;
      }))
    return true;
  const PlacedSchedule* theirs = neighbour.lone_collective();
  return theirs != nullptr && phases_of(*theirs->schedule).size() * theirs->schedule->dimensions().rank_channels() >
                                  std::max<Count>(quick, 4 * own);
}

}  // namespace

std::vector<std::uint32_t> neighbours_out_of_reach(const Network& network, const Job& job,
                                                   std::span<const Job> neighbours, const RoutingSpec& routing) {
  const std::uint32_t count = narrow(neighbours.size());
  if (count == 0 || std::ranges::any_of(neighbours, [&](const Job& other) { return is_too_long_to_route(other, job); }))
    return {};

  Meetings meetings(network, routing, count + 1);
  for (std::uint32_t number = 0; number < count; ++number) {
    meetings.add_sends(neighbours[number], number);
    for (const PlacedSchedule& collective : neighbours[number].collectives) {
      for (const Phase& phase : phases_of(*collective.schedule)) meetings.add(collective, number, phase);
    }
  }
  meetings.add_sends(job, count);
  for (const PlacedSchedule& collective : job.collectives) {
    for (const Phase& phase : phases_of(*collective.schedule)) {
      meetings.add(collective, count, phase);
      if (meetings.apart_from(count).empty()) return {};
    }
  }
  return meetings.apart_from(count);
}

}  // namespace fabricheck
