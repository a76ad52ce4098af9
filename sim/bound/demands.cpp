#include "sim/bound/demands.hpp"

#include <map>
#include <numeric>

namespace fabricheck {

void Demands::flush() {
  if (open_source_ == none) return;
  for (Amount& pair : pairs_[std::exchange(open_source_, none)]) pair.value = std::exchange(open_sums_[pair.of], 0);
}

void Demands::add(AcceleratorId from, AcceleratorId to, double bytes) {
  const std::uint32_t source = graph_.vertex_of(from);
  const std::uint32_t destination = graph_.vertex_of(to);
  if (source == destination || bytes == 0) return;
  if (source != open_source_) {
    flush();
    for (const Amount& pair : pairs_[open_source_ = source]) open_sums_[pair.of] = pair.value;
  }
  if (open_sums_[destination] == 0) {
    pairs_[source].push_back({destination, 0});
    ++listed_pairs_;
  }
  open_sums_[destination] += bytes;
}

void Demands::add_all_to_all(std::span<const AcceleratorId> members, double bytes) {
  std::map<std::uint32_t, double> counts;
  for (const AcceleratorId member : members) ++counts[graph_.vertex_of(member)];
  if (counts.size() < 2 || bytes == 0) return;
  Group& group = groups_.emplace_back(Group{{}, real(members.size()), bytes});
  for (const auto& [vertex, count] : counts) {
    group.members.push_back({vertex, count});
    memberships_[vertex].push_back({narrow(groups_.size() - 1), count});
  }
}

std::vector<std::uint32_t> Demands::sources() const {
  std::vector<std::uint32_t> all;
  for (std::uint32_t vertex = 0; vertex < graph_.size(); ++vertex) {
    if (!pairs_[vertex].empty() || !memberships_[vertex].empty()) all.push_back(vertex);
  }
  return all;
}

void Demands::fill(std::uint32_t source, std::vector<double>& bytes) const {
  bytes.assign(graph_.size(), 0);
  for (const auto& [destination, value] : pairs_[source]) bytes[destination] = value;
  for (const auto& [number, senders] : memberships_[source]) {
    for (const auto& [destination, receivers] : groups_[number].members)
      bytes[destination] += senders * receivers * groups_[number].bytes;
  }
  bytes[source] = 0;
}

// A pair crosses every prefix from the one that takes its first end up to the one that takes its other.
std::vector<double> Demands::across_prefixes(std::span<const std::uint32_t> order,
                                             std::span<const std::uint32_t> places) const {
  std::vector<double> leaving(order.size() + 1);
  std::vector<double> entering(order.size() + 1);
  const auto place_of = [&](std::uint32_t vertex) { return std::min<std::size_t>(places[vertex], order.size()); };
  for (std::uint32_t source = 0; source < graph_.size() && listed_pairs_ > 0; ++source) {
    for (const auto& [destination, bytes] : pairs_[source]) {
      const std::size_t from = place_of(source);
      const std::size_t to = place_of(destination);
      std::vector<double>& changes = from < to ? leaving : entering;
      changes[std::min(from, to)] += bytes;
      changes[std::max(from, to)] -= bytes;
    }
  }
  std::vector<double> inside(groups_.size());
  std::vector<double> across;
  across.reserve(order.size());
  double out = 0;
  double in = 0;
  double of_groups = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const auto& [number, count] : memberships_[order[i]]) {
      const Group& group = groups_[number];
      of_groups += count * (group.size - 2 * inside[number] - count) * group.bytes;
      inside[number] += count;
    }
    across.push_back(of_groups + std::max(out += leaving[i], in += entering[i]));
  }
  return across;
}

std::vector<double> Demands::through_vertices() const {
  std::vector<double> sent(graph_.size());
  std::vector<double> received(graph_.size());
  for (std::uint32_t source = 0; source < graph_.size(); ++source) {
    for (const auto& [destination, bytes] : pairs_[source]) {
      sent[source] += bytes;
      received[destination] += bytes;
    }
  }
  for (std::uint32_t vertex = 0; vertex < graph_.size(); ++vertex) {
    sent[vertex] = std::max(sent[vertex], received[vertex]);
    for (const auto& [number, count] : memberships_[vertex])
      sent[vertex] += count * (groups_[number].size - count) * groups_[number].bytes;
  }
  return sent;
}

}  // namespace fabricheck
