// The smaller graph on which the audit searches.
#pragma once

#include <vector>

#include "topology/fabric.hpp"

namespace fabricheck {

// The switches alone, with parallel cables merged. They are numbered by `Fabric::switch_index`.
struct SwitchGraph {
  struct Neighbour {
    std::uint32_t to;
    std::uint32_t cables;
    double gbps;
  };

  explicit SwitchGraph(const Fabric& fabric);

  // A number for each switch, the same for those that cables join. `keep` says which switches may be passed through.
  [[nodiscard]] std::vector<std::uint32_t> components(const std::vector<bool>& keep) const;

  [[nodiscard]] std::uint32_t size() const { return narrow(neighbours.size()); }

  std::vector<std::vector<Neighbour>> neighbours;  // in order of `to`
  std::vector<std::uint32_t> endpoints;            // how many each switch has
  std::vector<std::uint32_t> island;               // its component in the whole graph
};

// A pod is a set of leaves and spines that hang together without the cores. This numbers each switch's.
std::vector<std::uint32_t> pods_of(const Fabric& fabric, const SwitchGraph& graph);

}  // namespace fabricheck
