// Starts the messages of synthetic traffic at their times, and measures them. It knows no network.
//
// Without a load the job's time is when the last has arrived, and each reference time is when the busiest port would
// have carried its messages. Under a load they are all means over the counted messages, and in the reference times a
// message drains more slowly by the load's stretch.
#pragma once

#include "common/time_queue.hpp"
#include "sim/execute/execution.hpp"
#include "sim/execute/messages.hpp"

namespace fabricheck {

class TrafficExecutor {
 public:
  // If it `loops`, it measures nothing. Arrivals then never end, and other traffic starts again once all has arrived.
  TrafficExecutor(const Job& job, bool loops);

  // Adds to `ready` the slots whose messages start at `now`.
  void advance(double now, std::vector<Slot>& ready);

  [[nodiscard]] SendMessage message_at(Slot slot, double now) const {
    const Traffic::Message& message = slots_[slot].message;
    return {job_, message.from, message.to, 0, message.bytes, now};
  }
  [[nodiscard]] MessageName name_of(Slot slot) const;

  // Hears what the message that has just started costs in each of the reference times.
  void charge(Slot slot, const ReferenceTimes& cost);
  void end(Slot slot) { arrived_.push_back(slot); }

  [[nodiscard]] double next_time(double now) const {
    return arrived_.empty() ? std::min(starts_.next_time(), next_count_) : now;
  }
  [[nodiscard]] bool is_finished() const { return senders_left_ == 0 && free_.size() == slots_.size(); }
  [[nodiscard]] std::uint32_t slot_count() const { return narrow(slots_.size()); }
  [[nodiscard]] double progress() const { return std::min(1.0, real(ended_) / expected_); }

  // Fills in the time, the reference times and the tally, once it has finished.
  void report(Execution& execution);

  std::function<double()> count_bytes = [this] { return ended_bytes_; };

 private:
  struct UnderWay {
    Traffic::Message message;  // its start is by the job's clock
    double alone = 0;
    std::uint32_t number = 0;
  };

  struct Sender {
    Traffic::Cursor cursor;
    std::optional<Traffic::Message> next;
    std::uint32_t under_way = 0;
    bool is_held = false;  // by its window
  };

  struct Port {
    ReferenceTimes busy_until;  // without any latency
    ReferenceTimes least_latency = ReferenceTimes::all(never);
  };

  void begin_round(double now);
  void fetch_next(std::uint32_t rank);
  void start_due(std::uint32_t rank, double now, std::vector<Slot>& ready);
  void take_count();
  [[nodiscard]] bool falls_behind(double predicted) const;
  void measure(const UnderWay& ended, double now);
  [[nodiscard]] double delay_of(std::uint32_t rank) const { return job_.delays.empty() ? 0 : job_.delays[rank]; }
  [[nodiscard]] bool counts(const Traffic::Message& message) const {
    return !loops_ && (!load_ || message.start >= load_->warmup);
  }

  const Job& job_;
  const Traffic& traffic_;
  const std::optional<Traffic::Load>& load_;
  bool loops_;
  double round_start_ = 0, expected_;
  std::vector<Sender> senders_;
  std::vector<UnderWay> slots_;
  std::vector<Slot> free_, arrived_;
  TimeQueue starts_;  // of ranks
  Count senders_left_ = 0, ended_ = 0;
  std::vector<Port> ports_;  // each rank's way out, and then each one's way in
  ReferenceTimes reference_;
  std::vector<double> times_, slowdowns_;
  TrafficTally tally_;
  double next_count_ = load_ && !loops_ ? load_->warmup : never;  // of the bytes, at the warm-up and the duration
  double ended_bytes_ = 0, counted_bytes_ = 0;
  double squares_ = 0;  // of the sizes of the messages under way at both counts
};

}  // namespace fabricheck
