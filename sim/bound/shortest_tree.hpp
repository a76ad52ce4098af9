// Dijkstra's tree from one source, with the arcs that are nearly on a shortest path.
#pragma once

#include "sim/bound/graph.hpp"

namespace fabricheck {

// A list of arcs for each vertex, with room for as many as it has.
class ArcLists {
 public:
  explicit ArcLists(const CapacityGraph& graph) : graph_(graph), arcs_(graph.arc_count()), counts_(graph.size()) {}

  void add(std::uint32_t vertex, std::uint32_t arc) { arcs_[graph_.first_arc(vertex) + counts_[vertex]++] = arc; }
  void clear(std::uint32_t vertex) { counts_[vertex] = 0; }
  std::span<const std::uint32_t> operator[](std::uint32_t vertex) const {
    return {arcs_.data() + graph_.first_arc(vertex), counts_[vertex]};
  }

 private:
  const CapacityGraph& graph_;
  std::vector<std::uint32_t> arcs_, counts_;
};

class ShortestTree {
 public:
  explicit ShortestTree(const CapacityGraph& graph) : near(graph), graph_(graph) {}

  // The lengths are above 0.
  void grow(std::uint32_t source, const std::vector<double>& lengths);

  // Lists for each vertex the arcs from earlier ones by which it is at most `slack` further than by its parent.
  void find_near(const std::vector<double>& lengths, double slack);

  std::vector<std::uint32_t> order;    // of the vertices that it reaches, nearest first
  std::vector<double> distances;       // by vertex, as are the others
  std::vector<std::uint32_t> places;   // in the order, or `none`
  std::vector<std::uint32_t> parents;  // arcs
  ArcLists near;

 private:
  struct Entry {
    double distance;
    std::uint32_t vertex;
  };

  void rise(std::uint32_t hole, Entry entry);
  std::uint32_t take_nearest();

  const CapacityGraph& graph_;
  std::vector<Entry> heap_;  // a vertex in it has its position in `places`
};

}  // namespace fabricheck
