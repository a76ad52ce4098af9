#include "sim/network/packet/events.hpp"

#include "common/error.hpp"

namespace fabricheck {
namespace {

constexpr double last_picosecond = 0x1p61;

Error past_the_clock() {
  return bad_key("simulation.engine", "the packet engine's clock ends after 26 days; write flow");
}

}  // namespace

Picoseconds picoseconds_of(double seconds) {
  if (seconds * 1e12 > last_picosecond) throw past_the_clock();
  return rounded(seconds * 1e12);
}

PacketEvents::PacketEvents(Picoseconds horizon)
    : shift_(std::max(9U, narrow(std::bit_width(static_cast<Count>(horizon) / (slots - 2))))) {}

void PacketEvents::open(Count place) {
  is_in_use_[place / 64] |= Count{1} << place % 64;
  ++slots_in_use_;
  if (spare_.empty()) return;
  wheel_[place] = std::move(spare_.back());
  spare_.pop_back();
}

// Moves on to the next slot that has an event, if there is one.
bool PacketEvents::turn() {
  // If every large array were kept, they would in time replace all the small ones.
  const bool is_worth_keeping = current_.capacity() > 0 && current_.capacity() <= 256 + 8 * current_.size();
  current_.clear();
  if (is_worth_keeping) spare_.push_back(std::move(current_));
  current_ = std::vector<PacketEvent>();
  next_ = 0;
  if (empty()) return false;
  if (now_ > static_cast<Picoseconds>(last_picosecond)) throw past_the_clock();

  Count next = static_cast<Count>(heap_time_) >> shift_;
  for (Count slot = slot_ + 1; slots_in_use_ > 0 && slot < next; slot = (slot | 63U) + 1) {
    if (const Count bits = is_in_use_[slot % slots / 64] >> slot % 64; bits != 0)
      next = std::min(next, slot + narrow(std::countr_zero(bits)));
  }
  slot_ = next;
  const Count place = slot_ % slots;
  if (wheel_[place].empty()) return true;
  current_.swap(wheel_[place]);
  is_in_use_[place / 64] &= ~(Count{1} << place % 64);
  --slots_in_use_;

  constexpr std::size_t few = 48;
  if (current_.size() > few) {
    if (!std::ranges::is_sorted(current_, {}, &PacketEvent::time))
      std::ranges::stable_sort(current_, {}, &PacketEvent::time);
    return true;
  }
  for (std::size_t i = 1; i < current_.size(); ++i) {
    for (std::size_t j = i; j > 0 && current_[j].time < current_[j - 1].time; --j)
      std::swap(current_[j], current_[j - 1]);
  }
  return true;
}

void PacketEvents::push_on_heap(const PacketEvent& event) {
  heap_.push({event, pushed_++});
  heap_time_ = heap_.top().event.time;
}

PacketEvent PacketEvents::pop_from_heap() {
  const PacketEvent event = heap_.top().event;
  heap_.pop();
  heap_time_ = heap_.empty() ? no_time : heap_.top().event.time;
  now_ = event.time;
  return event;
}

}  // namespace fabricheck
