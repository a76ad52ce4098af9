// The packet engine's clock and its queue of events.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <queue>
#include <tuple>
#include <vector>

#include "common/arithmetic.hpp"

namespace fabricheck {

using Picoseconds = std::int64_t;

constexpr double seconds_of(Picoseconds time) { return static_cast<double>(time) / 1e12; }

// For a time that is not negative, and within the clock's range.
constexpr Picoseconds rounded(double picoseconds) {
  return static_cast<Picoseconds>(picoseconds + 0.5);  // NOLINT(bugprone-incorrect-roundings)
}

// Throws past the clock's range.
Picoseconds picoseconds_of(double seconds);

struct PacketEvent {
  enum Kind : std::uint8_t {
    // Of a packet:
    arrival,    // it can be routed
    tail_near,  // it can leave on a faster link than it came by
    // Of a link or one of its lanes:
    link_free,
    buffer_free,  // a credit has reached the sender or, under PFC, a packet has left the buffer
    input_free,   // the first packet of an input FIFO has left
    pause,
    resume,
    // Others:
    flow_due,  // it may make its next packet
    flow_end,
    notification,  // of congestion, at a connection's sender
    alarm,         // the traffic may move
    sample,
  };

  PacketEvent(Picoseconds at, std::uint32_t of, std::uint32_t packed) : time(at), id(of), detail(packed) {}

  Picoseconds time;
  std::uint32_t id;
  std::uint32_t detail;  // the kind, the lane and the bytes

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(detail & 15U); }
  [[nodiscard]] std::uint8_t lane() const { return static_cast<std::uint8_t>(detail >> 4U); }
  [[nodiscard]] std::int32_t bytes() const { return static_cast<std::int32_t>(detail >> 12U); }
};

// A timing wheel, whose slots are sorted when their turn comes. A heap takes what falls in the current slot or beyond
// the wheel. The order of simultaneous events depends on nothing but the order in which they were pushed.
class PacketEvents {
 public:
  // Most events are at most `horizon` ahead.
  explicit PacketEvents(Picoseconds horizon);

  [[nodiscard]] Picoseconds now() const { return now_; }
  [[nodiscard]] bool empty() const { return slots_in_use_ == 0 && heap_.empty() && next_ == current_.size(); }

  // The event is made in its place, since a copy of one that was just written would wait for all earlier stores.
  void push(Picoseconds time, PacketEvent::Kind kind, std::uint32_t id = 0, std::uint32_t lane = 0,
            std::int32_t bytes = 0) {
    const std::uint32_t detail = kind | lane << 4U | static_cast<std::uint32_t>(bytes) << 12U;
    const auto slot = static_cast<Count>(time) >> shift_;
    if (slot - slot_ - 1 >= slots - 1) [[unlikely]]
      return push_on_heap({time, id, detail});
    std::vector<PacketEvent>& events = wheel_[slot % slots];
    if (events.empty()) open(slot % slots);
    events.emplace_back(time, id, detail);
  }

  // Handles every event. Shortly before, it shows most of them to `prepare<0>`, `<1>` and `<2>` in turn.
  template <class Handler>
  void run(Handler& handler) {
    constexpr std::size_t lead = 5;
    while (turn()) {
      const std::size_t count = current_.size();
      const PacketEvent* const events = current_.data();
      for (std::size_t i = 0; i < count; ++i) {
        if (i + 3 * lead < count) handler.template prepare<0>(events[i + 3 * lead]);
        if (i + 2 * lead < count) handler.template prepare<1>(events[i + 2 * lead]);
        if (i + lead < count) handler.template prepare<2>(events[i + lead]);
        if (heap_time_ < events[i].time) [[unlikely]]
          run_heap(events[i].time, handler);
        next_ = i + 1;
        now_ = events[i].time;
        handler.handle(events[i]);
      }
      if (const auto end = static_cast<Picoseconds>((slot_ + 1) << shift_); heap_time_ < end) run_heap(end, handler);
    }
  }

 private:
  static constexpr Count slots = 1U << 14U;
  static constexpr Picoseconds no_time = std::numeric_limits<Picoseconds>::max();

  struct Numbered {
    PacketEvent event;
    Count number;
    bool operator<(const Numbered& other) const {
      return std::tie(event.time, number) > std::tie(other.event.time, other.number);
    }
  };

  template <class Handler>
  [[gnu::noinline]] void run_heap(Picoseconds before, Handler& handler) {
    while (heap_time_ < before) handler.handle(pop_from_heap());
  }

  void open(Count place);
  bool turn();
  void push_on_heap(const PacketEvent& event);
  PacketEvent pop_from_heap();

  std::vector<std::vector<PacketEvent>> wheel_{slots};
  std::vector<std::uint64_t> is_in_use_ = std::vector<std::uint64_t>(slots / 64);
  std::vector<std::vector<PacketEvent>> spare_;  // the memory of past slots, which is still in the cache
  std::vector<PacketEvent> current_;
  std::priority_queue<Numbered> heap_;
  Picoseconds now_ = 0, heap_time_ = no_time;
  Count slot_ = 0, slots_in_use_ = 0, pushed_ = 0;
  std::size_t next_ = 0;  // in `current_`
  unsigned shift_;        // a slot lasts 2^shift picoseconds
};

}  // namespace fabricheck
