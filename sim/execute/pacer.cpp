#include "sim/execute/pacer.hpp"

#include <algorithm>
#include <tuple>

namespace fabricheck {

namespace {

std::uint32_t most_of(std::span<const PlacedSchedule* const> collectives, std::uint32_t Schedule::Dimensions::*member) {
  std::uint32_t most = 0;
  for (const PlacedSchedule* each : collectives) most = std::max(most, each->schedule->dimensions().*member);
  return most;
}

}  // namespace

Pacer::Pacer(std::span<const PlacedSchedule* const> collectives, Options options, Sleepers sleepers)
    : job_(*collectives.front()),
      options_(options),
      sleepers_(sleepers),
      only_turn_{&job_, 0, job_.schedule->dimensions().steps},
      ranks_(job_.schedule->dimensions().ranks),
      channels_(most_of(collectives, &Schedule::Dimensions::channels)),
      max_sends_(most_of(collectives, &Schedule::Dimensions::max_sends)),
      first_reduction_(narrow(require_room(Count{ranks_} * channels_ * max_sends_))),
      rank_channels_(std::size_t{ranks_} * channels_),
      clocks_(rank_channels_.size()),
      transfers_(first_reduction_ + job_.schedule->switch_reductions().size()),
      members_joined_(job_.schedule->switch_reductions().size()),
      turns_(collectives.size() > 1 || job_.of.times > 1 ? ranks_ : 0),
      channels_left_(channels_ > 1 ? ranks_ : 0),
      running_(narrow(rank_channels_.size())),
      group_steps_(job_.schedule->dimensions().groups),
      group_times_(group_steps_) {
  // A first step with late ranks is like no other.
  if (options.skip_repeats && options.starts_together && only_turn_.steps > 0) weight_ = job_.schedule->repeats(0);
}

double Pacer::progress() const {
  if (options_.pacing == Pacing::lockstep) return real(step_) / std::max(1.0, real(only_turn_.steps));
  return real(steps_entered_) / (real(only_turn_.steps + 1) * real(rank_channels_.size()));
}

void Pacer::admit(std::uint32_t rank, const PlacedSchedule& collective, double now, const Clocks& clocks) {
  const Schedule::Dimensions& dimensions = collective.schedule->dimensions();
  if (!turns_.empty()) turns_[rank] = {&collective, turns_[rank].first_step + turns_[rank].steps, dimensions.steps};
  if (!channels_left_.empty()) channels_left_[rank] = dimensions.channels;
  const bool is_at_barrier = options_.pacing == Pacing::lockstep && options_.starts_together;
  if (is_at_barrier) std::tie(step_start_, total_) = std::tie(now, clocks);
  for (std::uint32_t channel = 0; channel < dimensions.channels; ++channel) {
    const RankChannelId rank_channel = channel * ranks_ + rank;
    if (!turns_.empty()) rank_channels_[rank_channel].step = turns_[rank].first_step - 1;
    if (!is_at_barrier) clocks_[rank_channel].done = clocks;
    idle_.push_back(rank_channel);
  }
}

Clocks Pacer::clocks_of(std::uint32_t rank) const {
  if (options_.pacing == Pacing::lockstep) return total_;
  Clocks clocks;
  for (std::uint32_t channel = 0; channel < channels_; ++channel)
    clocks = later(clocks, clocks_[channel * ranks_ + rank].done);
  return clocks;
}

void Pacer::advance(double now, std::vector<TransferId>& ready) {
  while (!idle_.empty()) {
    moving_.clear();
    moving_.swap(idle_);
    for (const RankChannelId rank_channel : moving_) leave(rank_channel, now, ready);
    if (options_.pacing == Pacing::lockstep && running_ == 0) pass_barrier(now, ready);
  }
}

// The rank-channel has no transfer open.
[[gnu::always_inline]] inline void Pacer::leave(RankChannelId rank_channel, double now,
                                                std::vector<TransferId>& ready) {
  RankChannel& state = rank_channels_[rank_channel];
  RankChannelClocks& clocks = clocks_[rank_channel];
  const double reducing = state.to_reduce * job_.model.network.gamma;
  state.to_reduce = 0;
  if (reducing > 0) {
    clocks.done = clocks.done + Clocks::all(reducing);
    sleepers_.queue->push(now + reducing, sleepers_.first + rank_channel);
    return;
  }
  clocks.entered = clocks.done;

  if (options_.pacing == Pacing::lockstep) {
    if (state.step == none && only_turn_.steps > 0 && enter(rank_channel, only_turn_, 0, ready)) return;
    group_steps_[job_.schedule->dimensions().group_of(rank_channel)] = now - step_start_;
    step_clocks_ = later(step_clocks_, clocks.done);
    --running_;
    return;
  }
  const Turn& turn = turns_.empty() ? only_turn_ : turns_[rank_of(rank_channel)];
  const std::uint32_t first_idle = state.step + 1;
  for (std::uint32_t step = first_idle; !is_past_end(turn, step); ++step) {
    if (enter(rank_channel, turn, step, ready)) return;
    if (step - first_idle >= turn.steps) return;  // it loops, but has nothing to do in any step
  }
  if (channels_left_.empty() || --channels_left_[rank_of(rank_channel)] == 0) left.push_back(rank_of(rank_channel));
}

// Returns whether the rank-channel has anything to do in the step.
[[gnu::always_inline]] inline bool Pacer::enter(RankChannelId rank_channel, const Turn& turn, std::uint32_t step,
                                                std::vector<TransferId>& ready) {
  const std::uint32_t channel = channel_of(rank_channel);
  const RankChannelId first_of_channel = channel * ranks_;
  plan_.clear();
  const PlacedSchedule& job = *turn.collective;
  const std::uint32_t own_step = step - turn.first_step;
  job.schedule->plan(channel, own_step < turn.steps ? own_step : own_step % turn.steps,
                     Rank{rank_channel - first_of_channel}, plan_);
  ++steps_entered_;
  const std::span<const Send> sends = plan_.sends();
  const std::span<const Receive> receives = plan_.receives();
  RankChannel* const rank_channels = rank_channels_.data();
  Transfer* const transfers = transfers_.data();
  const std::uint32_t slots = max_sends_;
  rank_channels[rank_channel].step = step;
  rank_channels[rank_channel].open = narrow(sends.size() + receives.size());

  TransferId id = rank_channel * slots;
  for (const Send& send : sends) {
    const RankChannelId to = first_of_channel + index(send.to);
    if (is_large_) {
      prefetch_memory(&clocks_[to]);
      prefetch_memory(&transfers[std::size_t{to} * slots]);
      prefetch_memory(&job_.accelerators[index(send.to)]);
    }
    const bool receiver_is_here = rank_channels[to].step == step;
    transfers[id] = {bytes_of(job, send), rank_channel,     to, step, send.action == Action::reduce,
                     send.in_domain,      !receiver_is_here};
    if (receiver_is_here) ready.push_back(TransferId{id});
    ++id;
  }
  for (const auto& [from, position] : receives) {  // a copy would wait for the two stores that made it
    id = (first_of_channel + index(from)) * slots + (position == none ? 0 : position);
    const TransferId end = id + (position == none ? slots : 1);
    do {
      Transfer& transfer = transfers[id];
      if (!transfer.awaits_receiver || transfer.to != rank_channel || transfer.step != step) continue;
      transfer.awaits_receiver = false;
      ready.push_back(TransferId{id});
    } while (++id < end);
  }
  if (plan_.reduction() != none) [[unlikely]] {
    ++rank_channels[rank_channel].open;
    join_reduction(job, plan_.reduction(), step, ready);
  }
  return rank_channels[rank_channel].open > 0;
}

void Pacer::join_reduction(const PlacedSchedule& job, std::uint32_t number, std::uint32_t step,
                           std::vector<TransferId>& ready) {
  const SwitchReduction& reduction = job.schedule->switch_reductions()[number];
  if (++members_joined_[number] < reduction.members.size()) return;
  members_joined_[number] = 0;
  transfers_[first_reduction_ + number] = {job.schedule->bytes_of(reduction, job.size),
                                           index(reduction.members.front()), index(reduction.members.back()), step};
  ready.push_back(first_reduction_ + number);
}

void Pacer::charge_reduction(std::uint32_t number, const Clocks& cost) {
  const std::vector<Rank>& members = job_.schedule->switch_reductions()[number].members;
  Clocks start;
  for (const Rank member : members) start = later(start, clocks_[index(member)].entered);
  for (const Rank member : members) clocks_[index(member)].done = later(clocks_[index(member)].done, start + cost);
}

void Pacer::end_reduction(std::uint32_t number) {
  for (const Rank member : job_.schedule->switch_reductions()[number].members) {
    if (--rank_channels_[index(member)].open == 0) idle_.push_back(index(member));
  }
}

// At a barrier the network is empty and no rank-channel is ahead, so a step with the same transfers takes the same
// time.
void Pacer::pass_barrier(double now, std::vector<TransferId>& ready) {
  total_ = total_ + step_clocks_ * weight_;
  skipped_time_ += (now - step_start_) * (weight_ - 1);
  for (std::size_t group = 0; group < group_times_.size(); ++group)
    group_times_[group] += group_steps_[group] * weight_;
  step_ += std::exchange(weight_, 1);
  if (is_past_end(only_turn_, step_)) {
    for (std::uint32_t rank = 0; rank < ranks_; ++rank) left.push_back(rank);
    return;
  }

  weight_ = options_.skip_repeats ? job_.schedule->repeats(step_) : 1;
  step_start_ = now;
  step_clocks_ = {};
  running_ = narrow(rank_channels_.size());
  for (RankChannelId rank_channel = 0; rank_channel < rank_channels_.size(); ++rank_channel) {
    clocks_[rank_channel] = {};
    if (!enter(rank_channel, only_turn_, step_, ready)) idle_.push_back(rank_channel);
  }
}

// Most sends are as large as the last, and the exact division is slow.
Bytes Pacer::bytes_of(const PlacedSchedule& job, const Send& send) {
  if (send.chunks.count != sized_chunks_ || &job != sized_job_) [[unlikely]] {
    sized_bytes_ = job.schedule->bytes_of(send, job.size);
    sized_chunks_ = job.schedule->dimensions().chunks > 0 ? send.chunks.count : none;
    sized_job_ = &job;
  }
  return sized_bytes_;
}

}  // namespace fabricheck
