// Decides when each transfer of one group's collectives may start. It knows no network: its owner tells it when one
// ends.
//
// - A rank is *admitted* to one collective at a time. Its steps are numbered on from those of the collective before.
// - A *rank-channel* is one rank on one channel of the schedule. It is in one step at a time.
// - A transfer is *ready* once its sender and its receiver have both entered its step, and *open* until it has ended.
// - A rank-channel *leaves* a step when it has no open transfer, and has reduced what it received. Under *rendezvous*
//   it enters its next step at once. Under *lockstep* it waits at a barrier for all the others.
// - A reduction in the switches is one transfer with many ends. It is ready once all of them have entered its step.
// - A *slot* holds one transfer under way. Each rank-channel has its own, so a replay allocates nothing as it goes.
// - The reference times move by these same rules, but at the cost that each transfer is charged, and not by events.
//
// For example, ranks 0 and 1 exchange data in step 0, which takes 1 ms, while 2 and 3 take 5 ms. In step 1, rank 0
// sends to 1, and 1 sends to 2. Under rendezvous the first of those is ready at 1 ms, and the second at 5 ms, when rank
// 2 enters the step. Under lockstep both are ready at 5 ms.
#pragma once

#include <vector>

#include "common/invariant.hpp"
#include "common/time_queue.hpp"
#include "sim/execute/job.hpp"

namespace fabricheck {

using RankChannelId = std::uint32_t;
using TransferId = std::uint32_t;

struct Transfer {
  Bytes bytes = 0;
  RankChannelId from = 0, to = none;
  std::uint32_t step = 0;
  bool reduces = false;
  bool in_domain = false;
  bool awaits_receiver = false;
};

class CollectiveExecutor {
 public:
  struct Options {
    Pacing pacing = Pacing::rendezvous;
    bool skips_repeats = false;    // lockstep only: take a repeated step once, and count it many times
    bool loops = false;            // start again after the last step, for ever
    bool starts_together = false;  // all the ranks are admitted at one time, and with the same reference times
    bool readmits = false;         // a rank that has left may be admitted again
  };

  // The queue in which the rank-channels wait while they reduce. They have the numbers from `first` on there.
  struct ReductionTimers {
    TimeQueue* queue;
    std::uint32_t first;
  };

  // The collectives are of one algorithm, and differ in size. Under lockstep there is only one.
  CollectiveExecutor(std::span<const PlacedSchedule* const> collectives, Options options, ReductionTimers timers);

  void admit(std::uint32_t rank, const PlacedSchedule& collective, double now, const ReferenceTimes& reference);
  void wake(RankChannelId rank_channel) { idle_.push_back(rank_channel); }

  // Lets every rank-channel that can move at `now` do so. The transfers that may then start are added to `ready`, and
  // the ranks that have left their last step to `left`.
  void advance(double now, std::vector<TransferId>& ready);
  std::vector<std::uint32_t> left;

  // The reference times at which a rank has left.
  [[nodiscard]] ReferenceTimes reference_of(std::uint32_t rank) const;

  // Notes what a ready transfer costs in each of the reference times.
  void charge(TransferId id, const ReferenceTimes& cost) {
    RankChannelTimes& from = reference_[transfers_[id].from];
    RankChannelTimes& to = reference_[transfers_[id].to];
    const ReferenceTimes end = later(from.entered, to.entered) + cost;
    from.done = later(from.done, end);
    to.done = later(to.done, end);
  }

  // The number of the reduction in the switches that the transfer is, or `none`. Such a transfer has its own charge.
  [[nodiscard]] std::uint32_t reduction_of(TransferId id) const {
    return id < first_reduction_ ? none : id - first_reduction_;
  }
  void charge_reduction(std::uint32_t number, const ReferenceTimes& cost);

  void end(TransferId id) {
    if (id >= first_reduction_) [[unlikely]]
      return end_reduction(id - first_reduction_);
    const Transfer& transfer = transfers_[id];
    FABRICHECK_DEBUG_ASSERT(rank_channels_[transfer.from].open > 0 && rank_channels_[transfer.to].open > 0);
    if (transfer.reduces) rank_channels_[transfer.to].to_reduce += real(transfer.bytes);
    if (--rank_channels_[transfer.from].open == 0) idle_.push_back(transfer.from);
    if (--rank_channels_[transfer.to].open == 0) idle_.push_back(transfer.to);
  }

  void prefetch(TransferId id) const { prefetch_memory(&transfers_[id]); }
  void prefetch_ends(TransferId id) const {
    for (const RankChannelId rank_channel : {transfers_[id].from, transfers_[id].to}) {
      prefetch_memory(&rank_channels_[rank_channel]);
      prefetch_memory(&reference_[rank_channel]);
    }
  }

  [[nodiscard]] double progress() const;
  [[nodiscard]] bool is_lockstep() const { return options_.pacing == Pacing::lockstep; }

  [[nodiscard]] const Transfer& transfer(TransferId id) const { return transfers_[id]; }
  [[nodiscard]] const PlacedSchedule& collective_of(std::uint32_t rank) const {
    return memberships_.empty() ? first_ : *memberships_[rank].collective;
  }
  [[nodiscard]] std::uint32_t step_of(TransferId id) const {
    return transfers_[id].step - (memberships_.empty() ? 0 : memberships_[rank_of(transfers_[id].from)].first_step);
  }
  [[nodiscard]] std::uint32_t rank_channel_count() const { return narrow(rank_channels_.size()); }
  [[nodiscard]] std::uint32_t transfer_slots() const { return narrow(transfers_.size()); }
  [[nodiscard]] std::uint32_t channel_of(RankChannelId rank_channel) const {
    return rank_channel < ranks_ ? 0 : rank_channel / ranks_;
  }
  [[nodiscard]] std::uint32_t rank_of(RankChannelId rank_channel) const {
    return rank_channel - channel_of(rank_channel) * ranks_;
  }

  // How many steps the one under way stands for, and the time that the steps skipped so far would have taken.
  [[nodiscard]] std::uint32_t weight() const { return weight_; }
  [[nodiscard]] double skipped_time() const { return skipped_time_; }

  // The time that the quickest of the schedule's groups took under lockstep, without its waits for the others.
  [[nodiscard]] double least_group_time() const { return std::ranges::min(group_times_); }

 private:
  struct RankChannel {
    std::uint32_t step = none;  // the last that it entered
    std::uint32_t open = 0;     // its transfers in that step that have not ended
    double to_reduce = 0;       // bytes
  };
  struct Membership {  // the collective that a rank is in, and its steps among all the rank's
    const PlacedSchedule* collective = nullptr;
    std::uint32_t first_step = 0, steps = 0;
  };
  struct alignas(64) RankChannelTimes {
    ReferenceTimes entered, done;
  };

  void leave(RankChannelId rank_channel, double now, std::vector<TransferId>& ready);
  bool enter(RankChannelId rank_channel, const Membership& membership, std::uint32_t step,
             std::vector<TransferId>& ready);
  void start_afresh();
  void pass_barrier(double now, std::vector<TransferId>& ready);
  void join_reduction(const PlacedSchedule& collective, std::uint32_t number, std::uint32_t step,
                      std::vector<TransferId>& ready);
  void end_reduction(std::uint32_t number);
  Bytes bytes_of(const PlacedSchedule& collective, const Send& send);
  [[nodiscard]] bool is_past_end(const Membership& membership, std::uint32_t step) const {
    return step - membership.first_step >= membership.steps && (!options_.loops || membership.steps == 0);
  }

  const PlacedSchedule& first_;  // of the collectives
  Options options_;
  ReductionTimers timers_;
  Membership only_membership_;
  std::uint32_t ranks_, channels_, max_sends_;
  TransferId first_reduction_;  // the slots of the reductions in the switches come last
  LargeVector<RankChannel> rank_channels_;
  LargeVector<RankChannelTimes> reference_;
  LargeVector<Transfer> transfers_;
  bool is_large_ = transfers_.size() > records_that_fit_in_cache;
  std::vector<std::uint32_t> members_joined_;  // by reduction in the switches
  std::vector<RankChannelId> idle_, moving_;
  std::vector<Membership> memberships_;       // by rank; empty unless ranks are readmitted under rendezvous
  std::vector<std::uint32_t> channels_left_;  // by rank; empty if there is one channel
  Count steps_entered_ = 0;
  Plan plan_;
  const PlacedSchedule* sized_collective_ = nullptr;
  std::uint32_t sized_chunks_ = none;
  Bytes sized_bytes_ = 0;

  // Lockstep
  std::uint32_t running_;  // rank-channels that have not reached the barrier
  std::uint32_t step_ = 0, weight_ = 1;
  double step_start_ = 0, skipped_time_ = 0;
  ReferenceTimes step_reference_, total_;
  std::vector<double> group_steps_, group_times_;  // the time of this step, and of all so far
};

}  // namespace fabricheck
