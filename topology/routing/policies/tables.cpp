// Follows a subnet manager's forwarding tables. A path that they lead over a dead link is routed statically instead,
// since there is no subnet manager here to route again.
#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {
namespace {

class Tables : public HopPolicy {
 public:
  Tables(const Network& network, const RoutingSpec& /*spec*/) : fabric_(network.fabric), tables_(network.tables) {}

  // The label counts the hops, or is `statically`. The last switch is never asked for a hop, so its entry is read here.
  RouteHeader start(RouteState& route, const Congestion& /*congestion*/) override {
    const Destination& to = route.destination();
    const bool is_plain =
        route.network().is_intact && port_for(to.last_switch, goal_of(route)) == fabric_.port(to.last_link);
    return {route.start(), is_plain || is_live(route) ? 0 : statically};
  }

  NextHop select(RouteState& route, RouteHeader& header, const Congestion& /*congestion*/) override {
    if (header.label == statically) return route.deterministic_hop(header.position);
    if (++header.label > fabric_.switches().size()) trace(route);  // it throws, and names the loop
    const LinkId link = next_link(header.position.at, goal_of(route));
    return {link, {fabric_.target(link)}};
  }

 private:
  static constexpr std::uint64_t statically = UINT64_MAX;

  static VertexId goal_of(const RouteState& route) { return VertexId{index(route.destination().endpoint)}; }

  bool is_live(const RouteState& route) {
    trace(route);
    return std::ranges::all_of(links_, [&route](LinkId link) { return route.network().capacity(link) > 0; });
  }

  // Lists the links of the whole route. Throws if it does not arrive.
  [[gnu::noinline]] void trace(const RouteState& route) {
    links_.clear();
    const VertexId goal = goal_of(route);
    for (VertexId at = route.start().at; at != goal; at = fabric_.target(links_.back())) {
      const auto again =
          std::find_if(links_.begin(), links_.end(), [&](LinkId link) { return fabric_.source(link) == at; });
      if (again != links_.end()) {
        std::vector<std::string> names;
        std::for_each(again, links_.end(), [&](LinkId link) { names.push_back(fabric_.name(link)); });
        throw error(fmt::format("the route to {} is a loop: {}, and back to {}", fabric_.name(goal), join(names, ", "),
                                fabric_.name(at)));
      }
      links_.push_back(next_link(at, goal));
    }
  }

  [[nodiscard]] Error error(const std::string& message) const {
    return bad_key("routing.file", "in " + tables_.file + ", " + message);
  }

  // Gives `none` if there is no entry.
  [[nodiscard]] std::uint32_t port_for(VertexId at, VertexId goal) const {
    const std::vector<std::uint8_t>& table = tables_.ports[fabric_.switch_index(at)];
    return table.empty() || table[index(goal)] == ForwardingTables::no_entry ? none : table[index(goal)];
  }

  [[nodiscard, gnu::noinline]] LinkId next_link(VertexId at, VertexId goal) const {
    const std::uint32_t port = port_for(at, goal);
    if (port == none) {
      const bool has_table = !tables_.ports[fabric_.switch_index(at)].empty();
      throw error(fmt::format("{} has no {} for {}", fabric_.name(at), has_table ? "entry" : "table, and so no entry",
                              fabric_.name(goal)));
    }
    const LinkId link = fabric_.link_at(at, port);
    if (link == no_link || (fabric_.is_endpoint(fabric_.target(link)) && fabric_.target(link) != goal)) {
      throw error(fmt::format("{} sends what is for {} to its port {}, which {}", fabric_.name(at), fabric_.name(goal),
                              port,
                              link == no_link ? "has no cable" : "leads to " + fabric_.name(fabric_.target(link))));
    }
    return link;
  }

  const Fabric& fabric_;
  const ForwardingTables& tables_;
  std::vector<LinkId> links_;
};

}  // namespace

PolicyInfo tables_policy() { return {.name = "tables", .make = make_policy<Tables>, .takes_file = true}; }

}  // namespace fabricheck
