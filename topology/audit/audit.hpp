// Checks of a graph's wiring that need no formula.
#pragma once

#include <string>
#include <vector>

#include "topology/audit/distances.hpp"

namespace fabricheck {

// What can be learnt from the graph alone.
struct GraphAudit {
  std::optional<Distances> distances;  // empty if they would take too long to find
  Count unused_ports = 0;
  double bisection_gbps = 0;  // an upper bound

  bool ports_within_radix = true;
  bool rails_unmixed = true;     // and no cable joins two planes
  bool all_pairs_joined = true;  // within each plane, and each rail where those are isolated
  bool spines_reach_all_leaves = true;
  std::vector<std::string> findings;

  // False for what no wiring rule of ours may produce.
  [[nodiscard]] bool is_sound() const { return ports_within_radix && rails_unmixed && all_pairs_joined; }
};

GraphAudit audit_graph(const Fabric& fabric);

// Adds the first few of many like sentences, and says how many more there are.
void add_findings(std::vector<std::string>& findings, const std::vector<std::string>& alike, std::string_view what);

}  // namespace fabricheck
