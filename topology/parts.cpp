#include "topology/parts.hpp"

#include <algorithm>
#include <tuple>

namespace fabricheck {

void Parts::add(const Line& more) {
  if (more.count == 0) return;
  const auto kind_of = [](const Line& line) {
    return std::tie(line.item, line.model, line.speed, line.medium, line.throughput);
  };
  const auto place =
      std::partition_point(lines.begin(), lines.end(), [&](const Line& line) { return kind_of(line) < kind_of(more); });
  if (place != lines.end() && kind_of(*place) == kind_of(more)) {
    place->count += more.count;
  } else {
    lines.insert(place, more);
  }
}

void Parts::add_endpoints(const FabricSpec& spec, Count count) {
  add({Role::endpoint, count, spec.link_speed});
  add_cables(spec, Tier::endpoint, count);
}

void Parts::add_cables(const FabricSpec& spec, Tier tier, Count count) {
  add({tier, count, spec.speed(tier), spec.cable(tier).medium});
}

Count Parts::operator[](Item item) const {
  Count sum = 0;
  for (const Line& line : lines) sum += line.item == item ? line.count : 0;
  return sum;
}

Count Parts::switches() const {
  Count sum = 0;
  for (const Line& line : lines) sum += line.is_switch() ? line.count : 0;
  return sum;
}

Count Parts::links() const {
  Count sum = 0;
  for (const Line& line : lines) {
    sum += std::holds_alternative<Tier>(line.item) ? line.count : 0;
    if (sum > INT64_MAX / 2) throw bad_key("fabric", "a count is past the limit of 2^63");  // that of the cables' ends
  }
  return sum;
}

bool Parts::operator==(const Parts& other) const {
  const auto count_like = [](const Parts& parts, const Line& like) {
    Count sum = 0;
    for (const Line& line : parts.lines) sum += line.item == like.item && line.speed == like.speed ? line.count : 0;
    return sum;
  };
  const auto agrees = [&](const Line& line) { return count_like(*this, line) == count_like(other, line); };
  return std::ranges::all_of(lines, agrees) && std::ranges::all_of(other.lines, agrees);
}

}  // namespace fabricheck
