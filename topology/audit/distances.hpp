// How far apart the switches that hold endpoints are, on their shortest paths. Pairs that no path joins do not count.
#pragma once

#include <cmath>
#include <optional>

#include "topology/audit/switch_graph.hpp"

namespace fabricheck {

// In cables, over the pairs of distinct switches.
struct Distances {
  Count diameter = 0;
  std::optional<double> mean;  // empty if there is no such pair
};

// Gives nothing if that would visit more than `most_work` cables.
std::optional<Distances> measure_distances(const Fabric& fabric, const SwitchGraph& graph, double most_work = HUGE_VAL);

// The largest latency of a shortest path between two endpoints, with the NIC's. In a large graph only a sample of the
// switches is started from, and a sentence on that is added to the findings.
Duration longest_latency(const Fabric& fabric, std::vector<std::string>& findings);

}  // namespace fabricheck
