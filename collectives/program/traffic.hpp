// Messages that wait for nothing but their time: a pattern, a list, or arrivals at a load. A pattern is never written
// out. Each message follows from the seed, its sender and its number, so a backlog needs no memory.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/units.hpp"

namespace fabricheck {

// One size, or sizes with their cumulative shares, between which it interpolates linearly.
class SizeDistribution {
 public:
  struct Point {
    double bytes, share;
  };

  explicit SizeDistribution(Bytes only = 0) : points_{{real(only), 1}} {}
  explicit SizeDistribution(std::vector<Point> points) : points_(std::move(points)) {}  // the last share is 1

  [[nodiscard]] double mean() const;
  [[nodiscard]] Bytes at(double share) const;

 private:
  std::vector<Point> points_;
};

struct Traffic {
  struct Message {
    std::uint32_t from, to;
    Bytes bytes;
    double start;
  };

  // Whom one rank sends to: a run of `pool` or, if there is a list, a run of that.
  struct Sender {
    std::uint32_t first = 0, count = 0;
    std::uint32_t parts = 1;  // without a load, each partner gets one in so many of its bytes
  };

  // Each sender starts messages as a Poisson process, and draws the partner of each.
  struct Load {
    double messages_per_second, duration, warmup;
    double stretch;        // 1 / (1 - the load of the busiest link), or 1 past saturation
    std::uint32_t window;  // the most that a sender has under way; any others wait their turn
  };

  // How far one sender has come.
  struct Cursor {
    Count number = 0;
    double time = 0;
  };

  // The rank's next message, in order of time. Under a load they never end.
  [[nodiscard]] std::optional<Message> next(std::uint32_t rank, Cursor& cursor) const;

  // They come in a scrambled order, so that the ranks do not all send to the same place first.
  [[nodiscard]] std::uint32_t partner(std::uint32_t rank, std::uint32_t number) const;

  template <class Visit>
  void for_each_pair(Visit visit) const {
    for (std::uint32_t rank = 0; rank < senders.size(); ++rank) {
      for (std::uint32_t i = senders[rank].first; i < senders[rank].first + senders[rank].count; ++i)
        visit(rank, list.empty() ? pool[i] : list[i].to);
    }
  }

  [[nodiscard]] Count sender_count() const;
  [[nodiscard]] Count pair_count() const;                      // and so of the messages, without a load
  [[nodiscard]] double messages_within(double seconds) const;  // as expected under a load, and otherwise all

  std::vector<Sender> senders;  // by rank
  std::vector<std::uint32_t> pool{};
  std::vector<Message> list{};  // by sender, and then by start
  SizeDistribution sizes{};
  std::optional<Load> load{};
  std::uint64_t seed = 0;
};

// What a replay found of the messages that count: all, or under a load those that start after the warm-up.
struct TrafficTally {
  static constexpr std::size_t quantile_count = 102;

  // Every hundredth, and also 99.9%.
  static constexpr double fraction_at(std::size_t i) { return i < 100 ? real(i) / 100 : (i == 100 ? 0.999 : 1); }

  Count messages = 0;
  double bytes = 0;  // that were delivered; under a load, between its warm-up and its duration
  double mean = 0, slowdown_mean = 0, slowdown_p99 = 0;
  std::array<double, quantile_count> quantiles{};  // of the completion times
  bool has_backlog = false;                        // the network did not keep up with the load
};

}  // namespace fabricheck
