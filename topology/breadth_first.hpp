// Breadth-first search, over any graph whose vertices are numbered from 0.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace fabricheck {

// Appends to `found` all that can be reached from it, nearest first, and gives each its distance from the nearest of
// the distinct vertices that it began with. `for_each_neighbour(vertex, visit)` calls `visit` with each neighbour's
// number. The distance of a vertex that has not been reached must be the largest of its type.
template <class Distance, class ForEachNeighbour>
void search_breadth_first(std::vector<std::uint32_t>& found, std::vector<Distance>& distances,
                          ForEachNeighbour for_each_neighbour) {
  for (const std::uint32_t start : found) distances[start] = 0;
  for (std::size_t i = 0; i < found.size() && found.size() < distances.size(); ++i) {
    const auto further = static_cast<Distance>(distances[found[i]] + 1);
    for_each_neighbour(found[i], [&](std::uint32_t neighbour) {
      if (distances[neighbour] != std::numeric_limits<Distance>::max()) return;
      distances[neighbour] = further;
      found.push_back(neighbour);
    });
  }
}

}  // namespace fabricheck
