// The trees of switches over which reductions in the network run.
#pragma once

#include <optional>
#include <span>

#include "topology/routing/route_state.hpp"

namespace fabricheck {

// Lays one job's trees over the live links, as an aggregation manager does before the job starts, so the routing policy
// plays no part. A tree's root is a switch whose furthest member is as near as can be, and each member reaches the root
// by a shortest path. Where there is a choice, it takes the links that the job's earlier trees use least.
class SpanningTrees {
 public:
  explicit SpanningTrees(const Network& network);

  // The flow over one port of each member. Its path has every link of the tree in both directions, and its latency is
  // that of the longest way up and the longest way down. Throws an Error of status `unfinished` if no tree joins them.
  Path add(std::span<const AcceleratorId> members, std::uint32_t stripe);

 private:
  using Distances = std::vector<std::uint32_t>;  // by switch; `none` where no live path leads

  [[nodiscard]] bool is_live(LinkId link) const;
  [[nodiscard]] std::optional<EndpointId> live_port(AcceleratorId member, std::uint32_t stripe) const;
  [[nodiscard]] Distances hops_from(const std::vector<VertexId>& switches) const;
  [[nodiscard]] LinkId step_towards(VertexId from, const Distances& hops, const std::vector<bool>& is_in_tree) const;
  [[nodiscard]] std::optional<Distances> hops_from_root(std::span<const EndpointId> ports) const;
  Path join(std::span<const EndpointId> ports, const Distances& hops);

  const Network& network_;
  const Fabric& fabric_;
  std::vector<std::uint32_t> trees_on_link_, trees_on_switch_;
};

}  // namespace fabricheck
