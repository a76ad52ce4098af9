// Turns messages into flows, and gives each flow its path.
#pragma once

#include <map>
#include <vector>

#include "sim/execute/messages.hpp"
#include "sim/network/flow/solvers/flow_table.hpp"
#include "topology/routing/router.hpp"

namespace fabricheck {

// A slot keeps its paths while its two ends stay the same, so a ring is routed once.
class FlowNetwork {
 public:
  // What the flows of one slot have in common.
  struct alignas(32) SlotState {
    AcceleratorId from{none}, to{none};
    std::uint16_t flows = 0, open_flows = 0;  // the reader allows 1,024
    bool is_staggered = false;                // its flows differ in latency
    double latency = 0;                       // the longest of them
    double seconds_per_byte = 0;              // on the link that the message loads most, for its capacity
  };

  FlowNetwork(const Network& network, const RoutingSpec& routing, std::uint32_t slots);

  // Each of these fills the slot's flows in the table.
  void dispatch(Slot slot, const TransferMessage& message) {
    if (!is_routed(slot, message.collective, message.from, message.to))
      route_ranks(slot, message.collective, message.from, message.to);
    fill(slot, message.bytes);
    if (message.is_stream()) [[unlikely]]
      make_streams(slot, message.stream_seconds());
  }
  void dispatch(Slot slot, const SendMessage& message) {
    if (message.job.program->names_ports || message.job.program->ranks_are_servers) [[unlikely]] {
      route_by_ports(slot, message.job, message.from, message.to, message.queue);
    } else if (!is_routed(slot, message.job, message.from, message.to)) {
      route_ranks(slot, message.job, message.from, message.to);
    }
    fill(slot, message.bytes);
  }
  void dispatch(Slot slot, const ReductionMessage& message);

  // Call it before the slot passes to another collective, which may route the same two ends differently.
  void forget_route(Slot slot) { slots_[slot].from = AcceleratorId{none}; }

  // Call it when a flow has ended. Returns whether it was the last of its message.
  bool release(FlowId flow) {
    if (watches_load_) {
      for (const std::uint32_t hop : table_.hops(flow)) router_.release(table_.link(hop), table_.share(hop));
    }
    return is_whole() || --slots_[flow / stride_].open_flows == 0;
  }

  // Calls visit(flow, latency) for each of the slot's flows, and returns their number.
  template <class Visit>
  std::uint32_t for_each_flow(Slot slot, Visit visit) const {
    if (is_whole()) {
      visit(slot, slots_[slot].latency);
      return 1;
    }
    for (const FlowId flow : flows_of(slot)) visit(flow, latencies_[flow]);
    return slots_[slot].flows;
  }

  [[nodiscard]] const SlotState& state_of(Slot slot) const { return slots_[slot]; }
  [[nodiscard]] IdRange<FlowId> flows_of(Slot slot) const {
    return {first_flow(slot), first_flow(slot) + slots_[slot].flows};
  }
  [[nodiscard]] FlowId first_flow(Slot slot) const { return slot * stride_; }
  [[nodiscard]] Slot slot_of(FlowId flow) const { return is_whole() ? flow : flow / stride_; }
  [[nodiscard]] double latency(FlowId flow) const { return is_whole() ? slots_[flow].latency : latencies_[flow]; }

  // After `keep_ends`, these tell where a flow enters and leaves the network, or `none`, and even a stream's latency.
  void keep_ends() { ends_.resize(table_.size()); }
  [[nodiscard]] std::pair<EndpointId, EndpointId> ends_of(FlowId flow) const { return ends_[flow].first; }
  [[nodiscard]] double path_latency(FlowId flow) const { return ends_[flow].second; }

  [[nodiscard]] const FlowTable& table() const { return table_; }
  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] Router& router() { return router_; }

  void prefetch(FlowId flow) const {
    table_.prefetch(flow);
    prefetch_memory(&slots_[slot_of(flow)]);
  }

  // Max-min sharing is not the quickest way to end a group of flows that start at different times and meet several
  // bottlenecks, so other traffic can, by holding one back, help the last. Only then is "alone" no lower bound.
  [[nodiscard]] bool alone_is_lower_bound() const { return alone_is_lower_bound_; }

 private:
  // Every message is one flow. Asked as `== 1`, the compiler would divide by one instead of branching.
  [[nodiscard]] bool is_whole() const { return stride_ < 2; }

  [[nodiscard]] bool is_routed(Slot slot, const PlacedRanks& job, std::uint32_t from, std::uint32_t to) const {
    const SlotState& state = slots_[slot];
    return state.from == job.accelerators[from] && state.to == job.accelerators[to] && !watches_load_;
  }
  void route_ranks(Slot slot, const PlacedRanks& job, std::uint32_t from, std::uint32_t to);
  void route_by_ports(Slot slot, const Job& job, std::uint32_t from, std::uint32_t to, std::uint32_t queue);
  template <class PathOf>
  void set_paths(Slot slot, PathOf path_of);
  void require_memory();
  void make_streams(Slot slot, double seconds);
  const std::vector<Path>& trees_of(const PlacedSchedule& job);

  void fill(Slot slot, Bytes bytes) {
    if (is_whole()) return table_.set_bytes(slot, real(bytes));
    SlotState& state = slots_[slot];
    state.open_flows = state.flows;
    for (const FlowId flow : flows_of(slot)) table_.set_bytes(flow, real(bytes) / state.flows);
  }

  const Network& network_;
  Router router_;
  std::uint32_t stride_;  // flows per slot
  bool watches_load_ = router_.watches_load();
  FlowTable table_;
  LargeVector<SlotState> slots_;
  std::vector<double> latencies_;                                           // by flow, where a slot has several
  std::vector<std::pair<std::pair<EndpointId, EndpointId>, double>> ends_;  // by flow
  std::vector<std::pair<LinkId, double>> loads_;
  std::map<const PlacedSchedule*, std::vector<Path>> trees_;  // by reduction in the switches, and then by stripe
  bool alone_is_lower_bound_ = true;
  std::string remedy_for_size_;                      // empty unless the policy splits flows
  Count routed_slots_ = 0, next_check_ = 1U << 20U;  // the second is in hops of the table
};

}  // namespace fabricheck
