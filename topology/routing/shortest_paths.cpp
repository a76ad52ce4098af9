#include "topology/routing/shortest_paths.hpp"

#include <algorithm>

#include "topology/breadth_first.hpp"

namespace fabricheck {
namespace {

constexpr std::uint16_t unreachable = UINT16_MAX;
constexpr std::size_t max_entries = std::size_t{1} << 28U;

}  // namespace

ShortestPaths::ShortestPaths(const Fabric& fabric, Turns turns, std::span<const double> capacities)
    : fabric_(fabric),
      turns_(turns),
      switches_(fabric.switches().size()),
      leaf_ports_(fabric.endpoints().size()),
      tables_(switches_.size()) {
  std::vector<bool> has_position(switches_.size());
  for (const VertexId vertex : fabric.switches()) {
    Switch& self = switches_[fabric.switch_index(vertex)];
    top_level_ = std::max<std::uint32_t>(top_level_, fabric.vertex(vertex).level);
    std::uint32_t endpoints = 0;
    std::vector<std::uint32_t> below;
    for (const LinkId link : fabric.links(vertex)) {
      const VertexId other = fabric.target(link);
      if (fabric.is_endpoint(other)) {
        leaf_ports_[index(other)] = endpoints++;
      } else if (capacities.empty() || capacities[index(link)] > 0) {
        (climbs(link) ? self.up : self.other).push_back(link);
        if (climbs(fabric.reverse(link))) below.push_back(fabric.switch_index(other));
      }
    }
    std::sort(below.begin(), below.end());
    below.erase(std::unique(below.begin(), below.end()), below.end());
    for (std::uint32_t i = 0; i < below.size(); ++i) {
      if (!has_position[below[i]]) switches_[below[i]].position = i;
      has_position[below[i]] = true;
    }
  }
}

bool ShortestPaths::climbs(LinkId link) const {
  return fabric_.vertex(fabric_.target(link)).level > fabric_.vertex(fabric_.source(link)).level;
}

// A breadth-first search back from the goal. Under up-then-down it finds only the switches that can descend to it.
const ShortestPaths::Distances& ShortestPaths::distances_to(VertexId goal) {
  if (!tables_[fabric_.switch_index(goal)].empty()) return tables_[fabric_.switch_index(goal)];
  entries_ += switches_.size();
  if (entries_ > max_entries) {
    tables_.assign(switches_.size(), {});
    entries_ = switches_.size();
  }
  Distances& distances = tables_[fabric_.switch_index(goal)];
  distances.assign(switches_.size(), unreachable);
  std::vector<std::uint32_t> found{fabric_.switch_index(goal)};
  search_breadth_first(found, distances, [this](std::uint32_t self, auto visit) {
    const auto follow = [&](LinkId link) { visit(fabric_.switch_index(fabric_.target(link))); };
    std::ranges::for_each(switches_[self].up, follow);
    if (turns_ == Turns::any) std::ranges::for_each(switches_[self].other, follow);
  });
  if (turns_ == Turns::any) return distances;

  // From the top down, each switch that cannot descend takes the best of those above it.
  for (std::uint32_t level = top_level_ - 1; level > 0; --level) {
    for (const VertexId vertex : fabric_.switches()) {
      std::uint16_t& distance = distances[fabric_.switch_index(vertex)];
      if (fabric_.vertex(vertex).level != level || distance != unreachable) continue;
      for (const LinkId link : info(vertex).up) {
        const std::uint16_t above = distances[fabric_.switch_index(fabric_.target(link))];
        if (above < distance - 1) distance = above + 1;
      }
    }
  }
  return distances;
}

// What d-mod-k takes modulo the uplinks of a switch at this level.
std::uint32_t ShortestPaths::number_for(Role role, const Destination& destination) const {
  if (role->is_leaf()) return leaf_ports_[index(destination.endpoint)];
  return role->is_spine() ? info(destination.last_switch).position : fabric_.number_in_plane(destination.endpoint);
}

void ShortestPaths::offer(const Position& position, const Destination& destination, Choices& choices) {
  const Distances& distances = distances_to(destination.last_switch);
  const std::uint16_t own = distances[fabric_.switch_index(position.at)];
  if (own == unreachable) return;
  const Role role = fabric_.vertex(position.at).role;
  const auto offer_nearer = [&](const std::vector<LinkId>& links) {
    for (const LinkId link : links) {
      if (distances[fabric_.switch_index(fabric_.target(link))] == own - 1)
        choices.offer({link, {fabric_.target(link)}});
    }
  };
  offer_nearer(info(position.at).up);
  // Under up-then-down a switch can descend exactly if its distance is its height.
  if (turns_ == Turns::any || own == role->level - 1) offer_nearer(info(position.at).other);

  const NextHop first = choices[0];
  const bool descends = climbs(fabric_.reverse(first.link));
  const std::uint32_t number = number_for(descends ? fabric_.vertex(first.next.at).role : role, destination);
  choices.deterministic = number % choices.size();
  // The way down takes the cable by which the switch below would climb towards that destination.
  for (std::uint32_t i = 0; descends && i < choices.size(); ++i) {
    const std::vector<LinkId>& up = info(choices[i].next.at).up;
    if (!up.empty() && up[number % up.size()] == fabric_.reverse(choices[i].link)) {
      choices.deterministic = i;
      return;
    }
  }
}

}  // namespace fabricheck
