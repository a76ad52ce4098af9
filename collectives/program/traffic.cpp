#include "collectives/program/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "common/random.hpp"

namespace fabricheck {

double SizeDistribution::mean() const {
  double sum = points_[0].bytes * points_[0].share;
  for (std::size_t i = 1; i < points_.size(); ++i)
    sum += (points_[i - 1].bytes + points_[i].bytes) / 2 * (points_[i].share - points_[i - 1].share);
  return sum;
}

Bytes SizeDistribution::at(double share) const {
  const auto above = std::ranges::lower_bound(points_, share, {}, &Point::share);
  if (above == points_.begin()) return static_cast<Bytes>(above->bytes);
  const Point& below = *std::prev(above);
  return static_cast<Bytes>(
      std::round(below.bytes + (above->bytes - below.bytes) * (share - below.share) / (above->share - below.share)));
}

std::optional<Traffic::Message> Traffic::next(std::uint32_t rank, Cursor& cursor) const {
  const Sender& sender = senders[rank];
  if (load ? sender.count == 0 : cursor.number == sender.count) return std::nullopt;
  const Count number = cursor.number++;
  if (!list.empty()) return list[sender.first + number];
  const std::uint64_t hash = hash_with(hash_with(seed, rank), number);
  const Bytes bytes = sizes.at(fraction_of(hash_with(hash, 1)));
  if (!load) return Message{rank, partner(rank, narrow(number)), ceil_div(bytes, sender.parts), 0};
  cursor.time -= std::log(fraction_of(hash_with(hash, 2))) / load->messages_per_second;
  return Message{rank, pool[sender.first + hash % sender.count], bytes, cursor.time};
}

std::uint32_t Traffic::partner(std::uint32_t rank, std::uint32_t number) const {
  const Sender& sender = senders[rank];
  auto stride = static_cast<Count>(sender.count / std::numbers::phi);
  while (std::gcd(stride, Count{sender.count}) != 1) ++stride;
  return pool[sender.first + (scramble(rank) % sender.count + number * stride) % sender.count];
}

Count Traffic::sender_count() const {
  return static_cast<Count>(std::ranges::count_if(senders, [](const Sender& sender) { return sender.count > 0; }));
}

Count Traffic::pair_count() const {
  return std::accumulate(senders.begin(), senders.end(), Count{0},
                         [](Count sum, const Sender& sender) { return sum + sender.count; });
}

double Traffic::messages_within(double seconds) const {
  return load ? real(sender_count()) * load->messages_per_second * seconds : real(pair_count());
}

}  // namespace fabricheck
