#include "sim/network/flow/replay.hpp"

#include <fmt/format.h>

#include <tuple>

#include "common/text.hpp"
#include "sim/execute/runner.hpp"
#include "sim/network/flow/dispatcher.hpp"
#include "sim/network/flow/equal_shares.hpp"
#include "sim/network/flow/phases.hpp"
#include "sim/network/flow/solvers/prefetch.hpp"

namespace fabricheck {
namespace {

// The job comes first. Its neighbours start again whenever they end.
std::vector<std::unique_ptr<Runner>> runners_for(const Network& network, const Job& job, const ReplayOptions& options) {
  Runner::Options own{options.pacing, options.skips_repeats, false, {}, options.on_computation};
  if (options.skips_isolated && !job.is_lone_collective && !job.collectives.empty())
    own.isolated = find_isolated(network, job, options.neighbours, options.routing);
  std::vector<std::unique_ptr<Runner>> runners;
  runners.push_back(std::make_unique<Runner>(job, std::move(own)));
  for (const Job* other : options.neighbours)
    runners.push_back(std::make_unique<Runner>(*other, Runner::Options{.pacing = options.pacing, .loops = true}));
  return runners;
}

// Joins the parts: a runner says which transfers may start, the dispatcher makes flows of them, each flow waits for its
// latency, and the engine drains it while the meter watches.
class Replay : public Driver {
 public:
  Replay(const Network& network, const Job& job, const ReplayOptions& options)
      : network_(network),
        options_(options),
        runners_(runners_for(network, job, options)),
        own_(*runners_.front()),
        own_slots_(own_.slot_count()),
        lone_(job.is_lone_collective && own_slots_ > 0 ? &own_.paced_at(0)->pacer : nullptr),
        dispatcher_(network, options.routing),
        meter_(dispatcher_.table(), network.capacities.size(), own_slots_) {
    for (const auto& runner : runners_) runner->first_slot = dispatcher_.add_slots(runner->slot_count());
    if (options.on_flow) start_times_.resize(dispatcher_.table().size());
  }

  ReplaySummary run(Engine& engine, LinkLoads& loads) && {
    engine.run(dispatcher_.table(), network_.capacities, *this);
    if (!is_finished()) {
      throw unfinished(fmt::format("the engine stopped at {} with {} under way: a deadlock", format_seconds(now_),
                                   counted(summary_.flows_unfinished, "flow")));
    }
    summary_.time = now_ + own_.skipped_time();
    summary_.clocks = own_.interpreter.total();
    const bool has_skipped = lone_ != nullptr && options_.skips_repeats && options_.pacing == Pacing::rendezvous;
    summary_.fastest_group =
        has_skipped ? lone_->least_group_time() : std::ranges::min(own_.interpreter.group_ends()) + own_.skipped_time();
    summary_.alone_is_lower_bound = dispatcher_.alone_is_lower_bound();
    loads = meter_.finish(now_);
    summary_.any_shared = meter_.any_shared();
    for (const PlacedSchedule& collective : own_.job.collectives)
      summary_.alone_shares_ports |= collective.schedule->dimensions().shares_ports;
    const PlacedSchedule* lone = own_.job.lone_collective();
    const bool may_drift = lone == nullptr || (options_.pacing == Pacing::rendezvous && !options_.skips_repeats &&
                                               lone->schedule->dimensions().steps > 1);
    summary_.may_be_chaotic = summary_.any_shared && (may_drift || runners_.size() > 1);
    add_isolated(loads);
    spread_over_bundles(loads);
    return summary_;
  }

  // This is the inner loop, so all that it calls is inlined, apart from the rare paths that are marked.
  [[gnu::flatten]] double advance(double now, std::span<const FlowId> ended, std::vector<FlowId>& started) override {
    now_ = now;
    soon_to_start_.clear();
    for_each(ended, [this, now, weight = real(own_.weight())](FlowId flow) {
      meter_.stop(flow, now, weight);
      end_flow(flow);
    });
    double next = never;
    do {
      for (const auto& runner : runners_) move(*runner);
      due_.clear();
      while (waiting_.next_time() <= end_of_instant(now)) {
        waiting_.pop([this](FlowId flow) { due_.push_back(flow); });
        if (!dispatcher_.table().fits_in_cache()) prefetch_starts();
      }
      for_each(due_, [&](FlowId flow) { start_draining(flow, started); });
      next = never;
      for (const auto& runner : runners_) next = std::min(next, runner->next_time(now));
      if (next > end_of_instant(now) && let_streams_choose()) next = now;
    } while (next <= end_of_instant(now) && !is_finished());
    if (summary_.flows_unfinished == 0 && !is_finished() && own_.next_time(now) == never && lone_ == nullptr)
      throw own_.interpreter.deadlock();
    report_progress();
    return std::min(next, waiting_.next_time());
  }

  [[nodiscard]] bool is_finished() const override { return own_.interpreter.is_finished(); }

  [[nodiscard]] std::span<const FlowId> soon_to_start() const override { return soon_to_start_; }

  void prefetch_flows(std::span<const FlowId> flows) const override {
    for (const FlowId flow : flows) prefetch_flow(flow);
  }

  void prefetch_links(std::span<const FlowId> flows) const override {
    for (const FlowId flow : flows) {
      meter_.prefetch_links(flow);
      const std::uint32_t slot = dispatcher_.slot_of(flow);
      if (lone_ != nullptr && slot < own_slots_) lone_->prefetch_ends(slot);
    }
  }

 private:
  void prefetch_flow(FlowId flow) const {
    const std::uint32_t slot = dispatcher_.slot_of(flow);
    dispatcher_.prefetch(flow);
    if (lone_ != nullptr && slot < own_slots_) lone_->prefetch(slot);
  }

  void prefetch_starts() {
    prefetch_flows(waiting_.upcoming(prefetch_flows_at));
    for (const FlowId flow : waiting_.upcoming(prefetch_links_at)) {
      meter_.prefetch_links(flow);
      soon_to_start_.push_back(flow);
    }
  }

  template <class Work>
  void for_each(std::span<const FlowId> flows, Work work) {
    for_each_prefetched(
        flows, dispatcher_.table(), [this](FlowId flow) { prefetch_flow(flow); },
        [this](FlowId flow) { meter_.prefetch_links(flow); }, work);
  }

  bool let_streams_choose() {
    bool any = false;
    for (const auto& runner : runners_) any |= runner->interpreter.choose();
    return any;
  }

  // Lets the job's ranks move, and launches the transfers that this frees.
  void move(Runner& runner) {
    if (runner.next_time(now_) > end_of_instant(now_)) return;
    ready_.clear();
    runner.advance(now_, ready_);
    if (dispatcher_.watches_load()) {
      put_in_order(runner);
    } else {
      memory_order_.sort(ready_, runner.slot_count());
    }
    if (ready_.size() <= 16 && !dispatcher_.table().fits_in_cache()) {
      for (const TransferId id : ready_) dispatcher_.prefetch(dispatcher_.first_flow(runner.first_slot + id));
    }
    Count flows = 0;
    if (runner.job.is_lone_collective && !ready_.empty()) {
      Pacer& pacer = runner.paced_at(0)->pacer;
      const PlacedSchedule& collective = runner.job.collectives[0];
      for (const TransferId id : ready_) flows += launch_transfer(pacer, collective, id, runner.first_slot + id);
    } else {
      for (const TransferId id : ready_) flows += launch(runner, id);
    }
    launched_ += ready_.size();
    if (&runner != &own_) return;
    summary_.flows_unfinished += flows;
    summary_.transfers += ready_.size() * Count{own_.weight()};
    summary_.transfers_replayed += ready_.size();
  }

  // Which transfer a slot holds, in the numbers that the user knows.
  struct Identity {
    std::uint32_t channel, step;
    Rank from, to;
  };

  static Identity identity_of(Runner& runner, std::uint32_t slot) {
    const Runner::Paced* paced = runner.paced_at(slot);
    if (paced == nullptr) {
      const QueuedSend send = runner.interpreter.head_of(runner.queue_at(slot));
      return {send.queue, send.operation, runner.job.user_ranks[send.from], runner.job.user_ranks[send.to]};
    }
    const Pacer& pacer = paced->pacer;
    const Transfer& transfer = pacer.transfer(slot - paced->first_slot);
    const std::vector<Rank>& ranks = pacer.collective_of(pacer.rank_of(transfer.from)).user_ranks;
    return {pacer.channel_of(transfer.from), pacer.step_of(slot - paced->first_slot),
            ranks[pacer.rank_of(transfer.from)], ranks[pacer.rank_of(transfer.to)]};
  }

  // Where one flow's path depends on another's, those of an instant choose by channel, source and destination.
  [[gnu::noinline]] void put_in_order(Runner& runner) {
    std::ranges::sort(ready_, {}, [&runner](std::uint32_t slot) {
      const Identity identity = identity_of(runner, slot);
      return std::tuple(identity.channel, identity.from, identity.to, slot);
    });
  }

  // Returns the number of its flows.
  std::uint32_t launch(Runner& runner, std::uint32_t own_slot) {
    Runner::Paced* const paced = runner.paced_at(own_slot);
    if (paced == nullptr) return launch_send(runner, own_slot);
    Pacer& pacer = paced->pacer;
    const TransferId id = own_slot - paced->first_slot;
    const Transfer& transfer = pacer.transfer(id);
    const PlacedSchedule& collective = pacer.collective_of(pacer.rank_of(transfer.from));
    if (&runner == &own_) count(axis_of(collective), pacer.weight(), real(transfer.bytes) * pacer.weight());
    return launch_transfer(pacer, collective, id, runner.first_slot + own_slot);
  }

  std::uint32_t launch_transfer(Pacer& pacer, const PlacedSchedule& collective, TransferId id, std::uint32_t slot) {
    const Transfer& transfer = pacer.transfer(id);
    const std::uint32_t from = pacer.rank_of(transfer.from);
    if (const std::uint32_t reduction = pacer.reduction_of(id); reduction != none) [[unlikely]] {
      pacer.charge_reduction(reduction, dispatcher_.dispatch_reduction(slot, collective, reduction));
    } else {
      dispatcher_.dispatch(slot, collective, from, pacer.rank_of(transfer.to), transfer.bytes);
      pacer.charge(id, dispatcher_.cost(slot, transfer.bytes, collective, Rank{from}, transfer.in_domain));
    }
    return wait_out_latency(slot, now_);
  }

  [[gnu::noinline]] std::uint32_t launch_send(Runner& runner, std::uint32_t own_slot) {
    const std::uint32_t slot = runner.first_slot + own_slot;
    const QueuedSend send = runner.interpreter.head_of(runner.queue_at(own_slot));
    dispatcher_.dispatch_send(slot, runner.job, send.from, send.to, send.queue, send.bytes);
    runner.interpreter.charge(runner.queue_at(own_slot),
                              dispatcher_.cost_of_send(slot, send.bytes, runner.job.model.network, send.waited));
    if (&runner == &own_) count(ParallelAxis::pipeline, 1, real(send.bytes));
    return wait_out_latency(slot, send.since);
  }

  std::uint32_t wait_out_latency(std::uint32_t slot, double since) {
    return dispatcher_.for_each_flow(slot, [this, since](FlowId flow, double latency) {
      if (!start_times_.empty()) start_times_[flow] = std::max(since, now_ - latency);
      waiting_.push(std::max(now_, since + latency), flow);
    });
  }

  [[nodiscard]] ParallelAxis axis_of(const PlacedSchedule& collective) const {
    return own_.job.program->calls[collective.of.call].axis;
  }

  void count(ParallelAxis axis, Count transfers, double bytes) {
    summary_.traffic.at(index(axis)).transfers += transfers;
    summary_.traffic.at(index(axis)).bytes += bytes;
  }

  void start_draining(FlowId flow, std::vector<FlowId>& started) {
    if (dispatcher_.table().bytes(flow) == 0) [[unlikely]] {
      end_flow(flow);
      return;
    }
    const std::uint32_t slot = dispatcher_.slot_of(flow);
    if (lone_ != nullptr && slot < own_slots_) step_ = lone_->transfer(slot).step;
    meter_.start(flow, slot, step_, now_, own_.weight());
    started.push_back(flow);
  }

  void end_flow(FlowId flow) {
    const std::uint32_t slot = dispatcher_.slot_of(flow);
    const bool is_last = dispatcher_.release(flow);
    if (slot < own_slots_) [[likely]] {
      if (!start_times_.empty()) tell_listener(flow, slot);
      --summary_.flows_unfinished;
      if (is_last) own_.end(slot);
    } else if (is_last) {
      end_neighbours_transfer(slot);
    }
  }

  [[gnu::noinline]] void end_neighbours_transfer(std::uint32_t slot) {
    Runner& runner = **std::find_if(runners_.rbegin(), runners_.rend(),
                                    [slot](const auto& other) { return other->first_slot <= slot; });
    runner.end(slot - runner.first_slot);
  }

  [[gnu::cold, gnu::noinline]] void tell_listener(FlowId flow, std::uint32_t slot) const {
    const auto [channel, step, from, to] = identity_of(own_, slot);
    options_.on_flow(
        {channel, step, from, to, dispatcher_.latency(flow), start_times_[flow], now_, dispatcher_.table(), flow});
  }

  void report_progress() {
    constexpr Count transfers_between_reports = 256;
    if (!options_.on_progress || launched_ < next_report_) return;
    next_report_ = launched_ + transfers_between_reports;
    if (runners_.size() == 1) return options_.on_progress(own_.progress());
    // Neighbours make work for as long as the job lasts, even while it waits for a late rank.
    const double at_least = (1 - own_.progress()) * (options_.time_alone - latest_delay_);
    const double left = std::max({options_.time_alone - now_, at_least, 0.0});
    options_.on_progress(now_ > 0 ? now_ / (now_ + left) : 0);
  }

  // The traffic of the collectives that needed no flows.
  void add_isolated(LinkLoads& loads) {
    for (std::size_t number = 0; number < own_.isolated().size(); ++number) {
      const std::optional<IsolatedCollective>& one = own_.isolated()[number];
      if (!one) continue;
      summary_.transfers += one->runs * one->transfers;
      count(axis_of(own_.job.collectives[number]), one->runs * one->transfers, real(one->runs) * one->bytes);
      for (const auto& [link, flows, bytes] : one->links) {
        loads[link].bytes += real(one->runs) * bytes;
        loads[link].busy += real(one->runs) * bytes / network_.capacities[link];
        loads[link].peak_flows = std::max(loads[link].peak_flows, flows);
      }
    }
  }

  // Gives every link the load of the one that stood for it.
  void spread_over_bundles(LinkLoads& loads) const {
    if (!find_policy(options_.routing.policy).splits_flows) return;
    for (const LinkId first : network_.fabric.network_links()) {
      if (loads[index(first)].peak_flows == 0 || network_.bundles.size_at(first) == 0) continue;
      network_.bundles.for_each_member(first, [&](LinkId member) { loads[index(member)] = loads[index(first)]; });
    }
  }

  const Network& network_;
  const ReplayOptions& options_;
  std::vector<std::unique_ptr<Runner>> runners_;
  Runner& own_;              // the job's
  std::uint32_t own_slots_;  // the neighbours' slots come after these
  const Pacer* lone_;        // the job's only pacer, if it is one collective
  Dispatcher dispatcher_;
  Meter meter_;
  TimeQueue waiting_;                // flows in their latency
  std::vector<double> start_times_;  // by flow, if anyone listens
  std::vector<std::uint32_t> ready_, due_, soon_to_start_;
  MemoryOrder memory_order_;
  double now_ = 0;
  std::uint32_t step_ = 0;  // of the job's flow that last began to drain
  double latest_delay_ = own_.job.latest_delay();
  Count launched_ = 0, next_report_ = 0;  // transfers, the neighbours' too
  ReplaySummary summary_;
};

}  // namespace

ReplaySummary replay(const Network& network, const Job& job, const ReplayOptions& options, Engine& engine,
                     LinkLoads& loads) {
  ReplaySummary summary = Replay(network, job, options).run(engine, loads);
  const bool has_bounds = options.pacing == Pacing::rendezvous && options.neighbours.empty() &&
                          !find_policy(options.routing.policy).watches_load;
  const PlacedSchedule* lone = job.lone_collective();
  if (summary.any_shared && has_bounds && lone != nullptr && is_repetitive(*lone->schedule))
    summary.bounds = time_bounds(network, *lone, options.routing, job.latest_delay());
  return summary;
}

}  // namespace fabricheck
