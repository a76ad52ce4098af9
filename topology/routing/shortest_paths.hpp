// Routing by breadth-first search, for graphs that have no rule of their own.
#pragma once

#include <span>
#include <vector>

#include "topology/paths.hpp"

namespace fabricheck {

// Paths for any graph: every link that leads one hop nearer. The deterministic hop is d-mod-k as far as the graph
// allows, and exactly that on an evenly wired tree. It keeps one distance per switch for each destination switch, up to
// a bound.
class ShortestPaths : public Paths {
 public:
  enum class Turns { any, up_then_down };

  // Links of no capacity are avoided. With no capacities given, all are used.
  ShortestPaths(const Fabric& fabric, Turns turns, std::span<const double> capacities = {});

  void offer(const Position& position, const Destination& destination, Choices& choices) override;

 private:
  using Distances = std::vector<std::uint16_t>;  // by switch

  struct Switch {
    std::uint32_t position = 0;     // among the switches under the first one above it
    std::vector<LinkId> up, other;  // its usable links to switches
  };

  const Distances& distances_to(VertexId goal);
  [[nodiscard]] std::uint32_t number_for(Role role, const Destination& destination) const;
  [[nodiscard]] bool climbs(LinkId link) const;
  [[nodiscard]] const Switch& info(VertexId vertex) const { return switches_[fabric_.switch_index(vertex)]; }

  const Fabric& fabric_;
  Turns turns_;
  std::vector<Switch> switches_;
  std::vector<std::uint32_t> leaf_ports_;  // each endpoint's position under its switch
  std::vector<Distances> tables_;          // by destination switch; empty until needed
  std::size_t entries_ = 0;
  std::uint32_t top_level_ = 1;
};

}  // namespace fabricheck
