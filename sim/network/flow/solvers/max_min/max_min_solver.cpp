#include "sim/network/flow/solvers/max_min/max_min_solver.hpp"

#include <utility>

#include "common/time_queue.hpp"
#include "sim/network/flow/solvers/max_min/max_min.hpp"
#include "sim/network/flow/solvers/prefetch.hpp"

namespace fabricheck {
namespace {

// All the events of an instant are one batch, with one solve.
class Drain {
 public:
  Drain(const FlowTable& table, std::span<const double> capacities, const MaxMinOptions& options)
      : table_(table), rates_(table, capacities, options), flows_(table.size()) {}

  void run(Driver& driver) {
    while (true) {
      started_.clear();
      const double alarm = driver.advance(now_, ended_, started_);
      if (driver.is_finished()) return;
      for (const FlowId flow : driver.soon_to_start()) {
        prefetch_own(flow);
        rates_.prefetch_links(flow);
      }
      update_rates();
      if (!move_on(alarm, driver)) return;
    }
  }

  [[nodiscard]] double bytes_drained(FlowId flow) const {
    const Flow& state = flows_[flow];
    return state.queued == never ? 0 : table_.bytes(flow) - (state.end - now_) * state.rate;
  }

 private:
  struct Flow {
    double rate = 0;
    double end = never;     // at that rate
    double queued = never;  // the time of its live entry in the queue; never later than its end
  };

  void prefetch_own(FlowId flow) const {
    rates_.prefetch_flow(flow);
    prefetch_memory(&flows_[flow]);
  }

  template <class Work>
  void for_each(std::span<const FlowId> flows, Work work) {
    for_each_prefetched(
        flows, table_,
        [this](FlowId flow) {
          table_.prefetch(flow);
          prefetch_own(flow);
        },
        [this](FlowId flow) { rates_.prefetch_links(flow); }, work);
  }

  void prefetch_ends(const Driver& driver) {
    const std::span<const FlowId> later = ends_.upcoming(prefetch_flows_at);
    for (const FlowId flow : later) prefetch_own(flow);
    driver.prefetch_flows(later);
    const std::span<const FlowId> sooner = ends_.upcoming(prefetch_links_at);
    for (const FlowId flow : sooner) rates_.prefetch_links(flow);
    driver.prefetch_links(sooner);
  }

  void update_rates() {
    for_each(started_, [this](FlowId flow) { rates_.add(flow); });
    const std::span<const FlowId> changed = rates_.solve();
    for (const FlowId flow : started_) {
      Flow& state = flows_[flow];
      state.rate = rates_.rate(flow);
      state.end = now_ + table_.bytes(flow) / state.rate;
      ends_.push(state.queued = state.end, flow);
    }
    for (const FlowId flow : changed) follow_rate(flow);
  }

  // A flow that slows down keeps its entry, and is queued again when that comes up. One that speeds up is likely to do
  // so again, so it is queued well before its end.
  void follow_rate(FlowId flow) {
    constexpr double early = 0.8;
    Flow& state = flows_[flow];
    const double rate = rates_.rate(flow);
    const double left = (state.end - now_) * (std::exchange(state.rate, rate) / rate);
    state.end = now_ + left;
    if (state.end < state.queued) [[unlikely]]
      ends_.push(state.queued = now_ + left * early, flow);
  }

  // Goes to the next instant at which a flow ends or the driver wants a call. False if there is none.
  bool move_on(double alarm, const Driver& driver) {
    ended_.clear();
    do {
      now_ = std::min(alarm, ends_.next_time());
      if (now_ == never) return false;
      const double horizon = end_of_instant(now_);
      while (ends_.next_time() <= horizon) {
        const double time = ends_.next_time();
        ends_.pop([&](FlowId flow) {
          Flow& state = flows_[flow];
          if (state.queued != time) return;
          if (state.end > horizon) {
            ends_.push(state.queued = state.end, flow);
            return;
          }
          state.queued = never;
          ended_.push_back(flow);
        });
        if (!table_.fits_in_cache()) prefetch_ends(driver);
      }
    } while (ended_.empty() && alarm > end_of_instant(now_));
    for_each(ended_, [this](FlowId flow) { rates_.remove(flow); });
    return true;
  }

  const FlowTable& table_;
  MaxMin rates_;
  LargeVector<Flow> flows_;
  TimeQueue ends_;
  std::vector<FlowId> started_, ended_;
  double now_ = 0;
};

class MaxMinSolver : public BandwidthSolver {
 public:
  explicit MaxMinSolver(const MaxMinOptions& options) : options_(options) {}

  void run(const FlowTable& flows, std::span<const double> capacities, Driver& driver) override {
    Drain drain(flows, capacities, options_);
    drain_ = &drain;
    drain.run(driver);
    drain_ = nullptr;
  }

  [[nodiscard]] double bytes_drained(FlowId flow) const override { return drain_->bytes_drained(flow); }

 private:
  MaxMinOptions options_;
  const Drain* drain_ = nullptr;  // while it runs
};

}  // namespace

std::unique_ptr<BandwidthSolver> make_max_min_solver(const MaxMinOptions& options) {
  return std::make_unique<MaxMinSolver>(options);
}

}  // namespace fabricheck
