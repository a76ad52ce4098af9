// Looks through a job's transfers and their paths without replaying them.
#pragma once

#include <vector>

#include "sim/execute/collective_executor.hpp"
#include "sim/execute/phases.hpp"
#include "sim/network/flow/reference_costs.hpp"

namespace fabricheck {

// One transfer with its flows. It holds until the next is routed.
struct RoutedTransfer {
  RankChannelId from, to;  // of a reduction in the switches, its first and its last member
  double bytes_to_reduce;
  ReferenceTimes cost;
  const FlowNetwork& routed;  // the transfer is in its only slot

  [[nodiscard]] const FlowTable& table() const { return routed.table(); }
  [[nodiscard]] IdRange<FlowId> flows() const { return routed.flows_of(0); }
  [[nodiscard]] double latency(FlowId flow) const { return routed.latency(flow); }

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
  TransferRouter(const Network& network, const RoutingSpec& routing) : flows_(network, routing, 1) {}

  template <class Visit>
  void route(const PlacedSchedule& job, std::uint32_t channel, Rank from, const Send& send, Visit visit) {
    const RankChannelId first = channel * job.schedule->dimensions().ranks;
    const Bytes bytes = job.schedule->bytes_of(send, job.size);
    show(visit, {first + index(from), first + index(send.to), send.action == Action::reduce ? real(bytes) : 0,
                 dispatch(TransferMessage{job, index(from), index(send.to), bytes, send.in_domain}), flows_});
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
      show(visit, {index(members.front()), index(members.back()), 0, dispatch(ReductionMessage{job, number}), flows_});
    }
  }

  // Routes one send, of a byte, from each of the program's queues to each rank that it sends to.
  template <class Visit>
  void route_sends(const Job& job, Visit visit) {
    const auto route_one = [&](std::uint32_t from, std::uint32_t to, std::uint32_t queue = 0) {
      flows_.dispatch(0, SendMessage{job, from, to, queue, 1});
      show(visit, {from, to, 0, {}, flows_});
    };
    if (job.program->traffic) job.program->traffic->for_each_pair(route_one);
    for (std::uint32_t from = 0; from < job.program->ranks() && job.program->sends() > 0; ++from) {
      for (const OperationList::Partner partner : job.program->list(from).partners)
        route_one(from, partner.of(from), partner.queue);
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
  template <class Message>
  ReferenceTimes dispatch(const Message& message) {
    flows_.dispatch(0, message);
    return costs_.of(0, message);
  }

  template <class Visit>
  void show(Visit& visit, const RoutedTransfer& transfer) {
    visit(transfer);
    for (const FlowId flow : flows_.flows_of(0)) flows_.release(flow);
    flows_.forget_route(0);
  }

  FlowNetwork flows_;
  ReferenceCosts costs_{flows_};
};

}  // namespace fabricheck
