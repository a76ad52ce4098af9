// The record of what each link carried in a replay.
#pragma once

#include "sim/network/flow/solvers/flow_table.hpp"
#include "sim/network/summary.hpp"

namespace fabricheck {

// Watches the links. It sees only when flows start and stop draining, never a rate, so it can audit any solver.
// `weight` counts a step that stands for several.
class Meter {
 public:
  // The job's transfers are numbered below `own_transfers`, and its neighbours' from there on.
  Meter(const FlowTable& table, std::size_t links, std::uint32_t own_transfers)
      : table_(table), loads_(links), own_transfers_(own_transfers) {}

  void start(FlowId flow, std::uint32_t transfer, std::uint32_t step, double now, double weight) {
    LinkLoad* const loads = loads_.data();
    table_.for_each_hop(flow, [&, time = now * weight](std::uint32_t, std::uint32_t link, double) {
      LinkLoad& load = loads[link];
      if (load.flows++ == 0) {
        load.busy -= time;
        load.transfer = transfer;
      } else if (load.transfer != transfer) {
        any_shared_ = load.was_shared = true;
        if ((load.transfer < own_transfers_) != (transfer < own_transfers_)) load.met_neighbour = true;
      }
      if (load.flows > load.peak_flows) {
        load.peak_flows = load.flows;
        load.peak_step = step % (1U << 30U);
      }
    });
  }

  void stop(FlowId flow, double now, double weight) {
    LinkLoad* const loads = loads_.data();
    const double bytes = table_.bytes(flow) * weight;
    table_.for_each_hop(flow, [&, time = now * weight](std::uint32_t, std::uint32_t link, double share) {
      LinkLoad& load = loads[link];
      load.bytes += bytes * share;
      if (--load.flows == 0) load.busy += time;
    });
  }

  void prefetch_links(FlowId flow) const { table_.prefetch_by_link(flow, loads_.data()); }

  // Flows that are still under way count as busy time, but their bytes are unknown.
  LinkLoads finish(double now) {
    for (LinkLoad& load : loads_) load.busy += load.flows > 0 ? now : 0;
    return std::move(loads_);
  }

  // Whether any link ever carried two transfers at once.
  [[nodiscard]] bool any_shared() const { return any_shared_; }

 private:
  const FlowTable& table_;
  LinkLoads loads_;
  std::uint32_t own_transfers_;
  bool any_shared_ = false;
};

}  // namespace fabricheck
