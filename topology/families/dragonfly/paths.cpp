// Minimal paths: pick a cable of the arc, go to it, cross it, go to the destination. That is at most one global link,
// which is not always the fewest hops. The deterministic hop, wherever cables are parallel, is the destination's number
// in its plane, modulo their number; in a grid it is along the row first.
#include "topology/families/dragonfly/dragonfly.hpp"

namespace fabricheck {
namespace {

class DragonflyPaths : public Paths {
 public:
  DragonflyPaths(const DragonflySpec& spec, const Fabric& fabric)
      : fabric_(fabric),
        group_(spec),
        groups_(fabric.groups_per_plane()),
        down_(narrow(spec.endpoints_per_switch)),
        global_links_(fabric.group_count()) {
    for (const VertexId vertex : fabric.switches()) {
      for (const LinkId link : fabric.links(vertex)) {
        if (fabric.link_class(link).tier == global_cable) global_links_[group_of(vertex)].push_back(link);
      }
    }
    if (groups_ > 1) links_per_arc_ = narrow(global_links_[0].size()) / (groups_ - 1);
  }

  void offer(const Position& position, const Destination& destination, Choices& choices) override {
    const std::uint32_t spread = fabric_.number_in_plane(destination.endpoint);
    const std::uint32_t group = group_of(position.at);
    const std::uint32_t goal = position.detour != none ? position.detour : group_of(destination.last_switch);
    if (group == goal) {
      offer_local(position, destination.last_switch, spread, choices);
    } else if (position.global_link == no_link) {
      // Link order within a group is the order of the palm-tree index.
      const std::uint32_t arc = (group + groups_ - goal - 1) % groups_;
      for (std::uint32_t k = 0; k < links_per_arc_; ++k) {
        choices.offer({no_link, {position.at, global_links_[group][k * (groups_ - 1) + arc], position.detour}});
      }
      choices.deterministic = spread % links_per_arc_;
    } else if (const VertexId gateway = fabric_.source(position.global_link); gateway != position.at) {
      offer_local(position, gateway, spread, choices);
    } else {
      choices.offer({position.global_link, {fabric_.target(position.global_link)}});
      choices.deterministic = 0;
    }
  }

 private:
  [[nodiscard]] std::uint32_t group_of(VertexId vertex) const { return fabric_.vertex(vertex).group; }

  void offer_local(const Position& position, VertexId goal, std::uint32_t spread, Choices& choices) const {
    const Count from = fabric_.vertex(position.at).ordinal;
    const Count to = fabric_.vertex(goal).ordinal;
    const auto offer_ports = [&](Count first, Count count) {
      if (choices.size() == 0) choices.deterministic = spread % narrow(count);
      for (Count i = first; i < first + count; ++i) {
        const LinkId link = fabric_.links(position.at)[narrow(i)];
        choices.offer({link, {fabric_.target(link), position.global_link, position.detour}});
      }
    };
    if (group_.leaf_spine) {
      const Count leaves = group_.with_endpoints;
      const Count each = group_.links_per_pair;
      if (from < leaves && to < leaves) offer_ports(down_, group_.with_globals * each);
      if (from < leaves && to >= leaves) offer_ports(down_ + (to - leaves) * each, each);
      if (from >= leaves && to < leaves) offer_ports(to * each, each);
      if (from >= leaves && to >= leaves) offer_ports(0, leaves * each);
      return;
    }
    const auto offer_line = [&](Count own, Count other, Count first, Count links) {
      if (own != other) offer_ports(first + (other < own ? other : other - 1) * links, links);
    };
    const Count columns = group_.columns;
    offer_line(from % columns, to % columns, down_, group_.links_in_row);
    offer_line(from / columns, to / columns, down_ + (columns - 1) * group_.links_in_row, group_.links_in_column);
  }

  const Fabric& fabric_;
  GroupLayout group_;
  std::uint32_t groups_, down_, links_per_arc_ = 0;
  std::vector<std::vector<LinkId>> global_links_;  // by group
};

}  // namespace

std::unique_ptr<Paths> DragonflyFamily::paths(const FabricSpec& spec, const Fabric& fabric) const {
  return std::make_unique<DragonflyPaths>(dragonfly_of(spec), fabric);
}

}  // namespace fabricheck
