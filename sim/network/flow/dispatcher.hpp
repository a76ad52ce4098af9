// The part of a replay that gives each transfer its flows and their paths.
#pragma once

#include <map>
#include <vector>

#include "sim/execute/job.hpp"
#include "sim/network/flow/shared_port.hpp"
#include "sim/network/flow/solvers/engine.hpp"
#include "topology/routing/router.hpp"

namespace fabricheck {

// Turns transfers into flows, and prices them for the check. A slot keeps its paths while its two ends stay the same,
// so a ring is routed once.
class Dispatcher {
 public:
  Dispatcher(const Network& network, const RoutingSpec& routing);

  // Returns the first of the new slots. Each holds one transfer.
  std::uint32_t add_slots(std::uint32_t count);

  [[nodiscard]] std::uint32_t slot_count() const { return narrow(slots_.size()); }

  // Fills the slot's flows in the table. `from` and `to` are ranks of the job's schedule.
  void dispatch(std::uint32_t slot, const PlacedSchedule& job, std::uint32_t from, std::uint32_t to, Bytes bytes) {
    if (!is_routed(slot, job, from, to)) route_ranks(slot, job, from, to);
    fill(slot, bytes);
    if (job.schedule->dimensions().stream_seconds > 0) [[unlikely]]
      make_streams(slot, job.schedule->stream_seconds(Rank{from}));
  }

  // The same for a program's send, from one of its rank's queues.
  void dispatch_send(std::uint32_t slot, const Job& job, std::uint32_t from, std::uint32_t to, std::uint32_t queue,
                     Bytes bytes) {
    if (job.program->names_ports || job.program->ranks_are_servers) [[unlikely]] {
      route_by_ports(slot, job, from, to, queue);
    } else if (!is_routed(slot, job, from, to)) {
      route_ranks(slot, job, from, to);
    }
    fill(slot, bytes);
  }

  // Of that send, from when it gets its turn in its queue. Its latency has been passing while it `waited`.
  [[nodiscard]] Clocks cost_of_send(std::uint32_t slot, Bytes bytes, const Cost& formula, const Clocks& waited) const;

  // The same for one of the job's reductions in the switches. Returns its cost.
  Clocks dispatch_reduction(std::uint32_t slot, const PlacedSchedule& job, std::uint32_t number);

  [[nodiscard]] bool watches_load() const { return watches_load_; }

  // Call it before the slot passes to another collective, which may route the same two ends differently.
  void forget_route(std::uint32_t slot) { slots_[slot].from = AcceleratorId{none}; }

  // Call it when a flow has ended. Returns whether it was the last of its transfer.
  bool release(FlowId flow) {
    if (watches_load()) {
      for (const std::uint32_t hop : table_.hops(flow)) router_.release(table_.link(hop));
    }
    return is_whole() || --slots_[flow / stride_].open_flows == 0;
  }

  // Of the transfer that was last dispatched in the slot.
  [[nodiscard]] Clocks cost(std::uint32_t slot, Bytes bytes, const PlacedSchedule& job, Rank from, bool in_domain) {
    const Schedule::Dimensions& dimensions = job.schedule->dimensions();
    const Cost& formula = in_domain ? job.model.in_domain : job.model.network;
    if (dimensions.stream_seconds > 0) [[unlikely]]
      return cost_of_stream(slot, bytes, job.schedule->stream_seconds(from));
    if (dimensions.shares_ports) [[unlikely]]
      return cost_on_shared_port(slot, bytes, job, from, in_domain);
    return cost_at(slot, bytes, formula.alpha, formula.beta * dimensions.beta_factor);
  }

  // Calls visit(flow, latency) for each of the slot's flows, and returns their number.
  template <class Visit>
  std::uint32_t for_each_flow(std::uint32_t slot, Visit visit) const {
    if (is_whole()) {
      visit(slot, slots_[slot].latency);
      return 1;
    }
    for (const FlowId flow : flows_of(slot)) visit(flow, latencies_[flow]);
    return slots_[slot].flows;
  }

  [[nodiscard]] IdRange<FlowId> flows_of(std::uint32_t slot) const {
    return {first_flow(slot), first_flow(slot) + slots_[slot].flows};
  }
  [[nodiscard]] FlowId first_flow(std::uint32_t slot) const { return slot * stride_; }
  [[nodiscard]] std::uint32_t slot_of(FlowId flow) const { return is_whole() ? flow : flow / stride_; }
  [[nodiscard]] double latency(FlowId flow) const { return is_whole() ? slots_[flow].latency : latencies_[flow]; }
  [[nodiscard]] const FlowTable& table() const { return table_; }

  void prefetch(FlowId flow) const {
    table_.prefetch(flow);
    prefetch_memory(&slots_[slot_of(flow)]);
  }

  // Max-min sharing is not the quickest way to end a group of flows that start at different times and meet several
  // bottlenecks, so other traffic can, by holding one back, help the last. Only then is "alone" no lower bound.
  [[nodiscard]] bool alone_is_lower_bound() const { return alone_is_lower_bound_; }

 private:
  struct alignas(32) Slot {
    AcceleratorId from{none}, to{none};
    std::uint16_t flows = 0, open_flows = 0;  // the reader allows 1,024
    bool is_staggered = false;                // its flows differ in latency
    double latency = 0;                       // the longest of them
    double seconds_per_byte = 0;              // on the link that the transfer loads most, for its capacity
  };

  // Every transfer is one flow. Asked as `== 1`, the compiler would divide by one instead of branching.
  [[nodiscard]] bool is_whole() const { return stride_ < 2; }

  [[nodiscard]] bool is_routed(std::uint32_t slot, const PlacedRanks& job, std::uint32_t from, std::uint32_t to) const {
    const Slot& state = slots_[slot];
    return state.from == job.accelerators[from] && state.to == job.accelerators[to] && !watches_load();
  }
  void route_ranks(std::uint32_t slot, const PlacedRanks& job, std::uint32_t from, std::uint32_t to);
  void route_by_ports(std::uint32_t slot, const Job& job, std::uint32_t from, std::uint32_t to, std::uint32_t queue);
  template <class PathOf>
  void set_paths(std::uint32_t slot, PathOf path_of);
  void make_streams(std::uint32_t slot, double seconds);
  const std::vector<Path>& trees_of(const PlacedSchedule& job);

  void fill(std::uint32_t slot, Bytes bytes) {
    if (is_whole()) return table_.set_bytes(slot, real(bytes));
    Slot& state = slots_[slot];
    state.open_flows = state.flows;
    for (const FlowId flow : flows_of(slot)) table_.set_bytes(flow, real(bytes) / state.flows);
  }

  [[nodiscard]] Clocks cost_at(std::uint32_t slot, Bytes bytes, double alpha, double beta) const {
    const Slot& state = slots_[slot];
    const double draining = real(bytes) / beta;
    const double alone =
        state.is_staggered ? time_staggered(slot) : state.latency + real(bytes) * state.seconds_per_byte;
    return {{alpha + draining, state.latency + draining, alone, alone}};
  }
  [[nodiscard]] Clocks cost_of_stream(std::uint32_t slot, Bytes bytes, double seconds) const;
  [[nodiscard]] Clocks cost_on_shared_port(std::uint32_t slot, Bytes bytes, const PlacedSchedule& job, Rank from,
                                           bool in_domain);
  [[nodiscard]] double time_staggered(std::uint32_t slot, double waited = 0) const;

  const Network& network_;
  Router router_;
  std::uint32_t stride_;  // flows per slot
  bool watches_load_ = router_.watches_load();
  FlowTable table_;
  LargeVector<Slot> slots_;
  std::vector<double> latencies_;  // by flow, where a slot has several
  std::vector<std::pair<LinkId, double>> loads_;
  std::map<const PlacedSchedule*, std::vector<Path>> trees_;  // by reduction in the switches, and then by stripe
  SharedPorts shared_ports_;
  bool alone_is_lower_bound_ = true;
};

}  // namespace fabricheck
