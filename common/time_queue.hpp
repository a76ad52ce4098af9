// The queue of events that the engine and the replay both use.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/ids.hpp"
#include "common/instant.hpp"
#include "common/large_vector.hpp"
#include "common/prefetch.hpp"

namespace fabricheck {

// A priority queue of numbers by time. Ranks that are in step make thousands of events with one time, so those share a
// bucket, and only the buckets are sorted. Within a bucket, order of arrival is kept. The earliest few buckets wait in
// order outside the heap, so that their owner can fetch what it will need for them.
class TimeQueue {
 public:
  static constexpr std::size_t lookahead = 6;

  void push(double time, std::uint32_t item) {
    if (time != last_time_) find_bucket(time);
    Bucket& bucket = buckets_[last_bucket_];
    if (bucket.size < bucket.few.size()) {
      bucket.few[bucket.size++] = item;
    } else {
      bucket.more.push_back(item);
    }
  }

  [[nodiscard]] double next_time() const { return earliest_[0].time; }

  // The first few items of the bucket that has `place` others before it; `place` is less than `lookahead`.
  [[nodiscard]] std::span<const std::uint32_t> upcoming(std::size_t place) const {
    if (earliest_[place].bucket == none) return {};
    const Bucket& bucket = buckets_[earliest_[place].bucket];
    return {bucket.few.data(), bucket.size};
  }

  // Takes out the earliest bucket, and calls `visit` for its items. It may push.
  template <class Visit>
  void pop(Visit visit) {
    const std::uint32_t id = close_earliest();
    for (std::uint32_t i = 0; i < buckets_[id].size; ++i) visit(buckets_[id].few[i]);
    if (!buckets_[id].more.empty()) {
      std::vector<std::uint32_t> more = std::move(buckets_[id].more);
      for (const std::uint32_t item : more) visit(item);
      more.clear();
      // Kept always, large arrays would spread, one bucket after another, through the whole pool.
      if (buckets_.size() <= few_buckets) buckets_[id].more = std::move(more);
    }
    buckets_[id].size = 0;
    free_.push_back(id);
  }

 private:
  struct Entry {
    double time = never;
    std::uint32_t bucket = none;
  };
  struct Recent {
    double time = -1;
    std::uint32_t bucket = none;
  };
  struct alignas(64) Bucket {
    std::array<std::uint32_t, 9> few{};
    std::uint32_t size = 0;  // of `few`
    std::vector<std::uint32_t> more;
  };

  static constexpr std::size_t few_buckets = 16;
  static constexpr unsigned recent_bits = 10;

  static std::size_t slot_of(double time) {
    return std::bit_cast<std::uint64_t>(time) * 0x9e3779b97f4a7c15U >> (64 - recent_bits);
  }

  void find_bucket(double time);
  std::uint32_t open_bucket(double time);
  std::uint32_t close_earliest();
  Entry take_from_heap();
  void rise(std::size_t hole, Entry entry);

  std::array<Entry, lookahead + 2> earliest_{};  // the last two are on their way from memory
  LargeVector<Entry> heap_;                      // padded with `never`, so that every parent has four children
  std::size_t heap_size_ = 0;
  LargeVector<Bucket> buckets_;
  std::vector<std::uint32_t> free_;
  double last_time_ = -1;  // of the last push, unless there has been a pop since
  std::uint32_t last_bucket_ = none;
  std::array<Recent, 1U << recent_bits> recent_{};  // a cache: a time that is missed just gets a second bucket
};

}  // namespace fabricheck
