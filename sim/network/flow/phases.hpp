// Looks through a job's transfers and their paths without replaying them.
#pragma once

#include <vector>

#include "sim/execute/pacer.hpp"
#include "sim/network/flow/dispatcher.hpp"

namespace fabricheck {

// A run of steps that have the same transfers, such as the p - 1 steps in which a ring reduces.
struct Phase {
  std::uint32_t first_step, steps;
};

inline std::vector<Phase> phases_of(const Schedule& schedule) {
  std::vector<Phase> phases;
  for (std::uint32_t step = 0; step < schedule.dimensions().steps; step += phases.back().steps)
    phases.push_back({step, schedule.repeats(step)});
  return phases;
}

// Whether at least half of its steps repeat the one before. The proofs and bounds that ask this know only transfers
// with two ends.
inline bool is_repetitive(const Schedule& schedule) {
  if (!schedule.switch_reductions().empty()) return false;
  const std::size_t phases = phases_of(schedule).size();
  return phases > 0 && 2 * phases <= schedule.dimensions().steps;
}

// One transfer with its flows. It holds until the next is routed.
struct RoutedTransfer {
  RankChannelId from, to;  // of a reduction in the switches, its first and its last member
  double bytes_to_reduce;
  Clocks cost;
  const Dispatcher& dispatcher;  // the transfer is in its only slot

  [[nodiscard]] const FlowTable& table() const { return dispatcher.table(); }
  [[nodiscard]] IdRange<FlowId> flows() const { return dispatcher.flows_of(0); }
  [[nodiscard]] double latency(FlowId flow) const { return dispatcher.latency(flow); }

  // Calls visit(link, share) for each link of each flow.
  template <class Visit>
  void for_each_link(Visit visit) const {
    for (const FlowId flow : flows())
      table().for_each_hop(flow, [&](std::uint32_t, std::uint32_t link, double share) { visit(link, share); });
  }
};

// Routes one transfer at a time through an otherwise empty network, and calls visit(RoutedTransfer) for it.
class TransferRouter {
 public:
  TransferRouter(const Network& network, const RoutingSpec& routing) : dispatcher_(network, routing) {
    dispatcher_.add_slots(1);
  }

  template <class Visit>
  void route(const PlacedSchedule& job, std::uint32_t channel, Rank from, const Send& send, Visit visit) {
    const RankChannelId first = channel * job.schedule->dimensions().ranks;
    const Bytes bytes = job.schedule->bytes_of(send, job.size);
    dispatcher_.dispatch(0, job, index(from), index(send.to), bytes);
    show(visit, {first + index(from), first + index(send.to), send.action == Action::reduce ? real(bytes) : 0,
                 dispatcher_.cost(0, bytes, job, from, send.in_domain), dispatcher_});
  }

  template <class Visit>
  void route_step(const PlacedSchedule& job, const Phase& phase, Visit visit) {
    job.schedule->for_each_send(phase.first_step, [&](std::uint32_t channel, Rank from, const Send& send) {
      route(job, channel, from, send, visit);
    });
    const std::vector<SwitchReduction>& reductions = job.schedule->switch_reductions();
    for (std::uint32_t number = 0; number < reductions.size(); ++number) {
      const auto& members = reductions[number].members;
      if (reductions[number].step != phase.first_step) continue;
      show(visit, {index(members.front()), index(members.back()), 0, dispatcher_.dispatch_reduction(0, job, number),
                   dispatcher_});
    }
  }

  // One send, of a byte, from each of the program's queues to each rank that it sends to.
  template <class Visit>
  void route_sends(const Job& job, Visit visit) {
    for (std::uint32_t from = 0; from < job.program->ranks() && job.program->sends() > 0; ++from) {
      for (const auto [partner, queue] : job.program->list(from).partners) {
        dispatcher_.dispatch_send(0, job, from, from + narrow(partner), queue, 1);
        show(visit, {from, from + narrow(partner), 0, {}, dispatcher_});
      }
    }
  }

  template <class Visit>
  void route_all(const Job& job, Visit visit) {
    route_sends(job, visit);
    for (const PlacedSchedule& collective : job.collectives) {
      for (const Phase& phase : phases_of(*collective.schedule)) route_step(collective, phase, visit);
    }
  }

 private:
  template <class Visit>
  void show(Visit& visit, const RoutedTransfer& transfer) {
    visit(transfer);
    for (const FlowId flow : dispatcher_.flows_of(0)) dispatcher_.release(flow);
    dispatcher_.forget_route(0);
  }

  Dispatcher dispatcher_;
};

}  // namespace fabricheck
