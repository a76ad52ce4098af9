#include "common/time_queue.hpp"

#include <algorithm>
#include <utility>

namespace fabricheck {

void TimeQueue::find_bucket(double time) {
  Recent& recent = recent_[slot_of(time)];
  if (recent.time != time) recent = {time, open_bucket(time)};
  last_time_ = time;
  last_bucket_ = recent.bucket;
}

std::uint32_t TimeQueue::open_bucket(double time) {
  if (free_.empty()) {
    free_.push_back(narrow(buckets_.size()));
    buckets_.emplace_back();
  }
  const std::uint32_t bucket = free_.back();
  free_.pop_back();

  Entry latest{time, bucket};
  if (time < earliest_.back().time) {
    const Entry entry = std::exchange(latest, earliest_.back());
    std::size_t place = earliest_.size() - 1;
    for (; place > 0 && time < earliest_[place - 1].time; --place) earliest_[place] = earliest_[place - 1];
    earliest_[place] = entry;
  }
  if (latest.bucket == none) return bucket;
  if (heap_.size() < heap_size_ + 4) heap_.resize(2 * heap_size_ + 4);
  rise(heap_size_++, latest);
  return bucket;
}

std::uint32_t TimeQueue::close_earliest() {
  const Entry first = earliest_[0];
  last_time_ = -1;
  if (Recent& recent = recent_[slot_of(first.time)]; recent.bucket == first.bucket) recent = {};
  for (std::size_t i = 1; i < earliest_.size(); ++i) earliest_[i - 1] = earliest_[i];
  earliest_.back() = heap_size_ == 0 ? Entry{} : take_from_heap();
  return first.bucket;
}

// The heap has four children to a node, and picks the earliest without a branch. The standard library's binary heap
// is twice as deep, and the processor guesses its way down wrong half the time.
TimeQueue::Entry TimeQueue::take_from_heap() {
  Entry* const heap = heap_.data();
  const Entry top = heap[0];
  prefetch_memory(&buckets_[top.bucket]);
  prefetch_memory(&recent_[slot_of(top.time)]);
  const Entry last = std::exchange(heap[--heap_size_], {});
  if (heap_size_ == 0) return top;
  // Times are never negative, so their bits sort as they do.
  const auto key = [heap](std::size_t at) { return std::bit_cast<std::int64_t>(heap[at].time); };
  std::size_t hole = 0;
  for (std::size_t first = 1; first < heap_size_; first = 4 * hole + 1) {
    const std::size_t left = key(first + 1) < key(first) ? 1 : 0;
    const std::size_t right = 2 + static_cast<std::size_t>(key(first + 3) < key(first + 2));
    const bool is_right = std::min(key(first + 2), key(first + 3)) < std::min(key(first), key(first + 1));
    const std::size_t child = first + left + (right - left) * (is_right ? 1 : 0);
    heap[hole] = heap[child];
    hole = child;
  }
  rise(hole, last);
  return top;
}

void TimeQueue::rise(std::size_t hole, Entry entry) {
  for (; hole > 0 && entry.time < heap_[(hole - 1) / 4].time; hole = (hole - 1) / 4)
    heap_[hole] = heap_[(hole - 1) / 4];
  heap_[hole] = entry;
}

}  // namespace fabricheck
