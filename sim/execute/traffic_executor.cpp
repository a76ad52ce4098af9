#include "sim/execute/traffic_executor.hpp"

#include <numeric>

#include "common/percentile.hpp"

namespace fabricheck {

TrafficExecutor::TrafficExecutor(const Job& job, bool loops)
    : job_(job),
      traffic_(*job.program->traffic),
      load_(traffic_.load),
      loops_(loops),
      expected_(traffic_.messages_within(load_ ? load_->duration : 0)),
      slots_(load_ ? traffic_.sender_count() * load_->window : traffic_.pair_count()),
      free_(slots_.size()),
      ports_(load_ || loops ? 0 : 2 * traffic_.senders.size()) {
  std::iota(free_.rbegin(), free_.rend(), 0U);
  begin_round(0);
}

void TrafficExecutor::begin_round(double now) {
  round_start_ = now;
  senders_.assign(traffic_.senders.size(), {});
  senders_left_ = senders_.size();
  for (std::uint32_t rank = 0; rank < senders_.size(); ++rank) {
    fetch_next(rank);
    if (const std::optional<Traffic::Message>& next = senders_[rank].next) starts_.push(next->start, rank);
  }
}

// A rank is late only for the first round.
void TrafficExecutor::fetch_next(std::uint32_t rank) {
  std::optional<Traffic::Message>& next = senders_[rank].next = traffic_.next(rank, senders_[rank].cursor);
  if (next) next->start += std::max(round_start_, delay_of(rank));
  if (next && load_ && next->start >= load_->duration) next.reset();
  if (!next) --senders_left_;
}

void TrafficExecutor::advance(double now, std::vector<Slot>& ready) {
  for (const Slot slot : arrived_) {
    const std::uint32_t rank = slots_[slot].message.from;
    if (!loops_) measure(slots_[slot], now);
    slots_[slot].message.bytes = 0;
    free_.push_back(slot);
    --senders_[rank].under_way;
    if (std::exchange(senders_[rank].is_held, false)) starts_.push(now, rank);
  }
  arrived_.clear();
  while (next_count_ <= end_of_instant(now)) take_count();
  if (loops_ && is_finished()) begin_round(now);
  while (starts_.next_time() <= end_of_instant(now))
    starts_.pop([&](std::uint32_t rank) { start_due(rank, now, ready); });
}

// What still waits at the end of the duration is dropped, so that a saturated run ends.
void TrafficExecutor::start_due(std::uint32_t rank, double now, std::vector<Slot>& ready) {
  Sender& sender = senders_[rank];
  if (load_ && now > end_of_instant(load_->duration)) {
    tally_.has_backlog = true;
    --senders_left_;
    return;
  }
  for (; sender.next && sender.next->start <= end_of_instant(now); fetch_next(rank)) {
    sender.is_held = load_ && sender.under_way == load_->window;
    if (sender.is_held) return;
    ++sender.under_way;
    slots_[ready.emplace_back(free_.back())] = {*sender.next, 0, static_cast<std::uint32_t>(sender.cursor.number - 1)};
    free_.pop_back();
  }
  if (sender.next) starts_.push(sender.next->start, rank);
}

MessageName TrafficExecutor::name_of(Slot slot) const {
  const UnderWay& own = slots_[slot];
  return {load_ ? 0 : own.number, own.number, job_.user_ranks[own.message.from], job_.user_ranks[own.message.to]};
}

void TrafficExecutor::charge(Slot slot, const ReferenceTimes& cost) {
  using enum ReferenceTimes::Timing;
  const Traffic::Message& message = slots_[slot].message;
  slots_[slot].alone = cost[alone];
  if (!counts(message)) return;
  const Cost& formula = job_.model.network;
  const double own = cost[own_latency] - real(message.bytes) / formula.beta;
  const ReferenceTimes latency{{formula.alpha, own, own, own}};
  const ReferenceTimes draining = cost + latency * -1;
  if (load_) {
    reference_ = reference_ + latency + draining * load_->stretch;
    return;
  }
  ReferenceTimes start = ReferenceTimes::all(message.start - delay_of(message.from));
  start.times[alone_and_late] = message.start;
  reference_ = later(reference_, start + cost);
  for (Port* port : {&ports_[message.from], &ports_[senders_.size() + message.to]}) {
    port->busy_until = later(port->busy_until, start) + draining;
    port->least_latency = later(port->least_latency * -1, latency * -1) * -1;
  }
}

void TrafficExecutor::take_count() {
  const Traffic::Load load = load_.value_or(Traffic::Load());
  const bool is_last = next_count_ == load.duration;
  tally_.bytes += is_last ? count_bytes() : -count_bytes();
  next_count_ = is_last ? HUGE_VAL : load.duration;
  for (const UnderWay& slot : slots_) squares_ += real(slot.message.bytes) * real(slot.message.bytes);
}

// Whether the bytes under way grew by more than chance, and a run that is long enough to be steady, can explain.
bool TrafficExecutor::falls_behind(double predicted) const {
  constexpr double part_of_offered = 0.05, deviations = 4, steady_after = 10;
  const double growth = counted_bytes_ - tally_.bytes;
  return load_ && load_->warmup >= steady_after * predicted &&
         growth > std::max(part_of_offered * counted_bytes_, deviations * std::sqrt(squares_));
}

void TrafficExecutor::measure(const UnderWay& ended, double now) {
  ++ended_;
  ended_bytes_ += real(ended.message.bytes);
  if (!counts(ended.message)) return;
  counted_bytes_ += real(ended.message.bytes);
  const double time = times_.emplace_back(now - ended.message.start);
  slowdowns_.push_back(ended.alone > 0 ? time / ended.alone : 1);
}

void TrafficExecutor::report(Execution& execution) {
  if (times_.empty() && !tally_.has_backlog)
    throw bad_key("workload.traffic.duration", "no message started after the warm-up; make this longer");
  for (const Port& port : ports_) {
    if (port.least_latency[ReferenceTimes::ideal] < never)
      reference_ = later(reference_, port.busy_until + port.least_latency);
  }
  if (!load_ || next_count_ != never) tally_.bytes += load_ && next_count_ == load_->warmup ? 0 : ended_bytes_;
  tally_.has_backlog = tally_.has_backlog || falls_behind(reference_[ReferenceTimes::alone] / real(times_.size()));
  execution.tally = tally_;
  execution.reference = reference_;
  if (times_.empty()) return;
  TrafficTally& tally = execution.tally;
  tally.messages = times_.size();
  std::ranges::sort(times_);
  std::ranges::sort(slowdowns_);
  tally.mean = std::accumulate(times_.begin(), times_.end(), 0.0) / real(tally.messages);
  tally.slowdown_mean = std::accumulate(slowdowns_.begin(), slowdowns_.end(), 0.0) / real(tally.messages);
  tally.slowdown_p99 = percentile_of_sorted(slowdowns_, 0.99);
  for (std::size_t i = 0; i < tally.quantiles.size(); ++i)
    tally.quantiles.at(i) = percentile_of_sorted(times_, TrafficTally::fraction_at(i));
  if (load_) execution.reference = reference_ * (1 / real(tally.messages));
  execution.fastest_group = execution.time = load_ ? tally.mean : execution.end;
}

}  // namespace fabricheck
