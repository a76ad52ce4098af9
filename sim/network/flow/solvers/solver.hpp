// A bandwidth solver drains flows through links by max-min fairness, and keeps the clock. It knows links and bytes, not
// ranks, steps or latencies: those rules exist once, in its driver.
#pragma once

#include "sim/network/flow/solvers/flow_table.hpp"

namespace fabricheck {

class Driver {
 public:
  virtual ~Driver() = default;

  // Hears which flows ended at this instant, and adds those that start to drain in it; none of them is empty. Returns
  // the next time at which it must be called even if no flow ends, or `never`.
  virtual double advance(double now, std::span<const FlowId> ended, std::vector<FlowId>& started) = 0;

  [[nodiscard]] virtual bool is_finished() const = 0;

  // Hints that change no result, for replays that would spend their time waiting for memory. The driver names some
  // flows that will soon start. Of flows that will soon end it fetches their own records, and later what those name.
  [[nodiscard]] virtual std::span<const FlowId> soon_to_start() const { return {}; }
  virtual void prefetch_flows(std::span<const FlowId> /*flows*/) const {}
  virtual void prefetch_links(std::span<const FlowId> /*flows*/) const {}
};

class BandwidthSolver {
 public:
  virtual ~BandwidthSolver() = default;

  // Calls the driver at time 0, and then at each instant until it is finished or nothing more can happen.
  virtual void run(const FlowTable& flows, std::span<const double> capacities, Driver& driver) = 0;

  // What a flow has drained so far, for the driver to ask while it advances; 0 unless it is draining.
  [[nodiscard]] virtual double bytes_drained(FlowId flow) const = 0;
};

}  // namespace fabricheck
