// The bisection bandwidth of a graph, from the narrowest of several cuts.
#pragma once

#include "topology/audit/switch_graph.hpp"

namespace fabricheck {

// An upper bound on the bisection bandwidth, in Gb/s each way; the exact value is NP-hard. It is the least max-flow
// between two halves of the endpoints, over several natural halves and the ones that METIS finds. Isolated rails are
// each halved, as the formula assumes.
double bisection_upper_bound(const Fabric& fabric, const SwitchGraph& graph);

// What that cut gives each endpoint of one half. A fabric in pieces has no such cut, and gets no limit from it.
Bandwidth bisection_share(const Fabric& fabric, Bandwidth bisection);

}  // namespace fabricheck
