#include "sim/bound/shortest_tree.hpp"

#include <cmath>

namespace fabricheck {

inline void ShortestTree::rise(std::uint32_t hole, Entry entry) {
  for (; hole > 0 && heap_[(hole - 1) / 2].distance > entry.distance; hole = (hole - 1) / 2)
    places[(heap_[hole] = heap_[(hole - 1) / 2]).vertex] = hole;
  places[(heap_[hole] = entry).vertex] = hole;
}

inline std::uint32_t ShortestTree::take_nearest() {
  const std::uint32_t nearest = heap_[0].vertex;
  const Entry last = heap_.back();
  const std::uint32_t size = narrow(heap_.size() - 1);
  std::uint32_t hole = 0;
  for (std::uint32_t child = 1; child < size; child = 2 * hole + 1) {
    child += heap_[child + 1].distance < heap_[child].distance ? 1U : 0U;
    if (heap_[child].distance >= last.distance) break;
    places[(heap_[hole] = heap_[child]).vertex] = hole;
    hole = child;
  }
  places[(heap_[hole] = last).vertex] = hole;
  heap_.pop_back();
  return nearest;
}

void ShortestTree::grow(std::uint32_t source, const std::vector<double>& lengths) {
  distances.assign(graph_.size(), HUGE_VAL);
  places.assign(graph_.size(), none);
  parents.resize(graph_.size());
  order.clear();
  distances[source] = 0;
  parents[source] = none;
  heap_.assign(1, {0, source});
  double* const distance_of = distances.data();
  const std::uint32_t* const heads = graph_.heads.data();
  const double* const length_of = lengths.data();
  while (!heap_.empty()) {
    const std::uint32_t vertex = take_nearest();
    places[vertex] = narrow(order.size());
    order.push_back(vertex);
    const double here = distance_of[vertex];
    for (const std::uint32_t arc : graph_.arcs(vertex)) {
      const std::uint32_t head = heads[arc];
      const double distance = here + length_of[arc];
      if (distance >= distance_of[head]) [[likely]]
        continue;
      distance_of[head] = distance;
      parents[head] = arc;
      if (places[head] == none) heap_.emplace_back();
      rise(places[head] == none ? narrow(heap_.size() - 1) : places[head], {distance, head});
    }
  }
}

void ShortestTree::find_near(const std::vector<double>& lengths, double slack) {
  for (const std::uint32_t vertex : order) near.clear(vertex);
  for (const std::uint32_t vertex : order) {
    const double here = distances[vertex];
    const std::uint32_t place = places[vertex];
    for (const std::uint32_t arc : graph_.arcs(vertex)) {
      const std::uint32_t head = graph_.heads[arc];
      if (here + lengths[arc] <= distances[head] * (1 + slack) && places[head] > place) near.add(head, arc);
    }
  }
}

}  // namespace fabricheck
