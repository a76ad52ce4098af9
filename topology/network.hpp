// What a replay runs on.
#pragma once

#include <vector>

#include "topology/balanced_routes.hpp"
#include "topology/bundles.hpp"
#include "topology/fabric.hpp"
#include "topology/forwarding_tables.hpp"

namespace fabricheck {

// A fabric in service: its graph, and what each link carries today.
struct Network {
  Network(FabricSpec from, Fabric built) : spec(std::move(from)), fabric(std::move(built)) {
    may_lack_paths = fabric.traits().may_be_in_pieces;
    capacities.reserve(fabric.links().size());
    for (const LinkId link : fabric.links()) capacities.push_back(fabric.link_class(link).capacity.bytes_per_second);
  }

  [[nodiscard]] double capacity(LinkId link) const {
    return is_intact ? fabric.link_class(link).capacity.bytes_per_second : capacities[index(link)];
  }

  FabricSpec spec;
  Fabric fabric;
  std::vector<double> capacities;  // bytes per second, by link
  bool is_intact = true;           // every link has the capacity of its class
  bool may_lack_paths = false;     // it has dead links, or may be in pieces, so routes must be checked
  Bundles bundles;                 // for a policy that splits flows
  BalancedRoutes balanced;         // for static routes, where the family has no rule for them
  ForwardingTables tables;         // for the policy of that name
};

}  // namespace fabricheck
