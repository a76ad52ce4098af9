// A switch's tier is its distance from the endpoints, with two corrections for what real trees have: a few management
// hosts on the spines, and leaves that have no hosts yet.
#include <algorithm>
#include <array>

#include "common/partition.hpp"
#include "topology/breadth_first.hpp"
#include "topology/families/imported/imported_fabric.hpp"

namespace fabricheck {
namespace {

using Neighbours = std::vector<std::vector<std::uint32_t>>;

void search(const Neighbours& neighbours, std::vector<std::uint32_t>& found, std::vector<std::uint32_t>& distances) {
  search_breadth_first(found, distances, [&neighbours](std::uint32_t self, auto visit) {
    std::ranges::for_each(neighbours[self], visit);
  });
}

// In a tree the cables alternate between two sides. If one side has nearly all the hosts, the leaves are on it.
std::vector<std::uint32_t> find_leaves(const Neighbours& neighbours, const std::vector<std::uint32_t>& endpoints) {
  std::vector<std::uint32_t> leaves;
  std::vector<std::uint32_t> distances(neighbours.size(), none);
  for (std::uint32_t start = 0; start < neighbours.size(); ++start) {
    if (distances[start] != none) continue;
    std::vector<std::uint32_t> island{start};
    search(neighbours, island, distances);
    std::array<Count, 2> hosts{};
    bool alternates = true;
    for (const std::uint32_t self : island) {
      hosts.at(distances[self] % 2) += endpoints[self];
      for (const std::uint32_t other : neighbours[self]) alternates &= distances[self] != distances[other];
    }
    for (const std::uint32_t self : island) {
      const bool is_on_spine = alternates && 4 * hosts.at(distances[self] % 2) < hosts.at(1 - distances[self] % 2);
      if (endpoints[self] > 0 && !is_on_spine) leaves.push_back(self);
    }
  }
  return leaves;
}

}  // namespace

std::vector<Role> infer_roles(const Neighbours& neighbours, const std::vector<std::uint32_t>& endpoints) {
  std::vector<std::uint32_t> found = find_leaves(neighbours, endpoints);
  std::vector<std::uint32_t> heights(neighbours.size(), none);
  search(neighbours, found, heights);

  Partition pods(neighbours.size());
  for (const std::uint32_t self : found) {
    for (const std::uint32_t other : neighbours[self]) {
      if (heights[self] == 0 && heights[other] == 1) pods.join(self, other);
    }
  }
  std::vector<Role> roles(neighbours.size(), core_switch);
  bool joins_pods = false;
  std::vector<std::uint32_t> within_pod;
  for (const std::uint32_t self : found) {
    if (heights[self] < 2) roles[self] = heights[self] == 0 ? leaf_switch : spine_switch;
    if (heights[self] != 2) continue;
    const std::vector<std::uint32_t>& below = neighbours[self];
    const auto in_first_pod = [&](std::uint32_t other) {
      return heights[other] == 1 && pods.find(other) == pods.find(below[0]);
    };
    const bool is_within_pod = std::all_of(below.begin(), below.end(), in_first_pod);
    joins_pods |= !is_within_pod;
    if (is_within_pod && std::count(below.begin(), below.end(), below[0]) < std::ssize(below))
      within_pod.push_back(self);
  }
  // A switch on several spines of one pod is an empty leaf, unless there are too many such for that.
  const auto leaves = static_cast<std::size_t>(std::count(roles.begin(), roles.end(), leaf_switch));
  for (const std::uint32_t self : within_pod)
    roles[self] = joins_pods || within_pod.size() <= leaves ? leaf_switch : core_switch;
  return roles;
}

}  // namespace fabricheck
