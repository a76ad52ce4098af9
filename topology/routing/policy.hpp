// What a routing policy must offer, and the catalogue of policies.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "topology/routing/route_state.hpp"

namespace fabricheck {

// How a flow reaches another rail: through the switches, or over the scale-up links before it enters the network.
enum class CrossRail { network, scale_up };
inline constexpr auto cross_rail_names =
    std::to_array<Named<CrossRail>>({{CrossRail::network, "network"}, {CrossRail::scale_up, "scale-up"}});

struct RoutingSpec {
  std::string policy = "static";
  std::uint32_t connections = 1;  // flows per port and transfer
  std::uint64_t seed = 1;
  std::string file{};                     // of the forwarding tables
  std::optional<CrossRail> cross_rail{};  // if empty, see `Router::route`
  std::uint32_t ports_of_message = 1;     // the most that one message takes, where a rank is a whole server
};

// What decides whether a fabric can be routed as a spec says. The closed forms know it as well as the graph does.
struct FabricLayout {
  Count groups = 0;  // of one plane
  bool has_scale_up = false, isolated_rails = false;
};

// How busy the links are, as a network model measures it.
class Congestion {
 public:
  virtual ~Congestion() = default;

  // The flows under way on the link, or the bytes queued for it, divided by its capacity.
  [[nodiscard]] virtual double load(LinkId link) const = 0;
};

// What a flow or a packet carries from switch to switch.
struct RouteHeader {
  Position position;
  std::uint64_t label = 0;              // the policy's own, such as a hash
  std::vector<NextHop> source_route{};  // the hops that are left, last first, if the first switch chose them all
};

// Picks among the hops that a family offers. A policy serves one replay. Only one that splits flows derives from this
// class directly; the others derive from HopPolicy.
class Policy {
 public:
  virtual ~Policy() = default;

  // Whether the flow can get to its last switch on live links.
  virtual bool can_arrive(RouteState& route) { return route.can_arrive(route.start()); }

  // Appends the links from the route's first switch to its last.
  virtual void extend(RouteState& route, const Congestion& congestion, Path& path) = 0;
};

// A policy that chooses one hop at a time. All that it remembers of a flow is in the header.
class HopPolicy : public Policy {
 public:
  // Makes the header, at the first switch.
  virtual RouteHeader start(RouteState& route, const Congestion& /*congestion*/) { return {route.start()}; }

  // Chooses a live hop from the header's position, which is not at the last switch. The caller moves the position on.
  virtual NextHop select(RouteState& route, RouteHeader& header, const Congestion& congestion) = 0;
};

// Gives a HopPolicy its `extend`. It knows the policy's class, so the walk makes no virtual call of the policy.
template <class Kind>
class WalkedPolicy final : public Kind {
 public:
  using Kind::Kind;

  [[gnu::flatten]] void extend(RouteState& route, const Congestion& congestion, Path& path) override {
    for (RouteHeader header = Kind::start(route, congestion); !route.has_arrived(header.position);) {
      const NextHop hop = Kind::select(route, header, congestion);
      if (hop.link != no_link) {
        FABRICHECK_DEBUG_ASSERT(route.network().fabric.source(hop.link) == header.position.at);
        FABRICHECK_DEBUG_ASSERT(route.network().fabric.target(hop.link) == hop.next.at);
        path.add(route.network(), hop.link);
      }
      header.position = hop.next;
    }
  }
};

struct PolicyInfo {
  std::string_view name;
  std::unique_ptr<Policy> (*make)(const Network& network, const RoutingSpec& spec);

  // Throws if it cannot route this kind of fabric. Null if it can route all.
  void (*require)(const FabricLayout& layout, const RoutingSpec& spec) = nullptr;

  // These say which of the keys of RoutingSpec it takes.
  bool takes_connections = false, takes_file = false;

  // Its choice depends on the flows under way, so a pair's path may change from step to step.
  bool watches_load = false;

  // It sprays a flow evenly over all its paths, and lists only the first link of each of the network's bundles.
  bool splits_flows = false;
};

// The `make` of a policy whose constructor takes the network and the spec, or nothing.
template <class Kind>
std::unique_ptr<Policy> make_policy(const Network& network, const RoutingSpec& spec) {
  using Whole = std::conditional_t<std::is_base_of_v<HopPolicy, Kind>, WalkedPolicy<Kind>, Kind>;
  if constexpr (std::is_default_constructible_v<Whole>) {
    return std::make_unique<Whole>();
  } else {
    return std::make_unique<Whole>(network, spec);
  }
}

const std::vector<PolicyInfo>& policy_catalogue();
const PolicyInfo& find_policy(std::string_view name);

// Throws if the fabric cannot be routed as the spec says.
const PolicyInfo& policy_for(const FabricLayout& layout, const RoutingSpec& spec);
const PolicyInfo& policy_for(const Fabric& fabric, const RoutingSpec& spec);

}  // namespace fabricheck
