#include "topology/census.hpp"

#include <algorithm>

#include "common/commonest.hpp"
#include "topology/breadth_first.hpp"

namespace fabricheck {
namespace {

// Tells the kind of a switch or cable in a designed fabric from its place in the graph. Its label only decides among
// the kinds that fit that place.
class Places {
 public:
  explicit Places(const Fabric& fabric) : fabric_(fabric), heights_(fabric.network_vertices().size(), none) {
    std::vector<std::uint32_t> found;
    for (const VertexId endpoint : fabric.endpoints()) found.push_back(index(endpoint));
    search_breadth_first(found, heights_, [&fabric](std::uint32_t vertex, auto visit) {
      for (const LinkId link : fabric.links(VertexId{vertex})) visit(index(fabric.target(link)));
    });
    for (const Role role : fabric.kinds().roles) top_ = std::max<std::uint32_t>(top_, role->level);
  }

  [[nodiscard]] Role role_of(VertexId vertex) const {
    const Role label = fabric_.vertex(vertex).role;
    if (!label->is_in_tree) return label;
    const std::uint32_t height = heights_[index(vertex)];
    const auto fits = [&](Role role) {
      return role->is_in_tree && height != none && role->level == std::min(height, top_);
    };
    return choose<Role>(label, fabric_.kinds().roles, fits, Role::router);
  }

  [[nodiscard]] Tier tier_of(VertexId from, VertexId to, Tier label) const {
    if (fabric_.is_endpoint(from)) return Tier::endpoint;
    const Vertex lower = fabric_.vertex(from);
    if (!lower.role->is_in_tree && lower.group == none) return label;  // nothing in the graph tells such cables apart
    const auto [low, high] = std::minmax(heights_[index(from)], heights_[index(to)]);
    CableSpan span = low != high && lower.role->is_in_tree ? CableSpan::between_levels : CableSpan::within_group;
    if (lower.group != fabric_.vertex(to).group) span = CableSpan::between_groups;
    const std::uint32_t level = span == CableSpan::between_levels ? std::min(low, top_ - 1) : 0;
    const auto fits = [&](Tier tier) { return tier->span == span && tier->level == level; };
    return choose<Tier>(label, fabric_.kinds().tiers, fits, Tier::local);
  }

 private:
  template <class Kind, class Fits>
  static Kind choose(Kind label, const std::vector<Kind>& kinds, Fits fits, Kind otherwise) {
    if (fits(label)) return label;
    const auto found = std::ranges::find_if(kinds, fits);
    return found != kinds.end() ? *found : otherwise;
  }

  const Fabric& fabric_;
  std::vector<std::uint32_t> heights_;  // hops from the nearest endpoint, by vertex
  std::uint32_t top_ = 1;               // the family's highest level
};

// No file tells the model of a real switch. Its ports run at the speed of their cables, and the empty ones at the
// commonest of those.
Parts::Line found_switch(const Fabric& fabric, VertexId vertex) {
  std::vector<Bandwidth> speeds;
  double sum = 0;
  for (const LinkId link : fabric.links(vertex))
    sum += speeds.emplace_back(fabric.link_class(link).speed).bytes_per_second;
  const Bandwidth usual = commonest(speeds);
  const double empty = std::max(0.0, real(fabric.ports_of(vertex)) - real(speeds.size()));
  const Role role = fabric.vertex(vertex).role;
  return {
      .item = role, .count = 1, .speed = usual, .model = role, .throughput = {sum + empty * usual.bytes_per_second}};
}

}  // namespace

Parts take_census(const Fabric& fabric) {
  // The labels of any other fabric were inferred from its graph, with more care.
  const std::optional<Places> places = fabric.traits().is_designed ? std::optional(Places(fabric)) : std::nullopt;
  Parts parts;
  const auto add_cables = [&parts](Tier tier, const LinkClass& label, Count count) {
    parts.add({tier, count, label.speed, label.medium});
    if (tier == Tier::endpoint) parts.add({Role::endpoint, count, label.speed});
  };

  // The cables are many, so those that are labelled rightly are first counted by their class.
  const std::span<const LinkClass> classes = fabric.link_classes();
  std::vector<Count> cables(classes.size());
  for (const VertexId from : fabric.network_vertices()) {
    for (const LinkId link : fabric.links(from)) {
      if (!fabric.names_cable(link)) continue;
      const LinkClass& label = fabric.link_class(link);
      const Tier tier = places ? places->tier_of(from, fabric.target(link), label.tier) : label.tier;
      if (tier == label.tier) {
        ++cables[static_cast<std::size_t>(&label - classes.data())];
      } else {
        add_cables(tier, label, 1);
      }
    }
  }
  for (std::size_t i = 0; i < classes.size(); ++i) add_cables(classes[i].tier, classes[i], cables[i]);
  for (const VertexId vertex : fabric.switches()) {
    if (fabric.vertex(vertex).role == Role::built_in) {
      parts.add({Role::built_in, 1});
      continue;
    }
    parts.add(places ? Parts::Line::of_switches(places->role_of(vertex), fabric.model_of(vertex), 1)
                     : found_switch(fabric, vertex));
  }
  return parts;
}

}  // namespace fabricheck
