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

// How often a policy that has the choice makes it.
enum class Per { packet, flow };
inline constexpr auto per_names = std::to_array<Named<Per>>({{Per::packet, "packet"}, {Per::flow, "flow"}});

struct RoutingSpec {
  std::string policy = "static";
  std::uint32_t connections = 1;  // flows per port and transfer
  std::uint64_t seed = 1;
  std::string file{};                     // of the forwarding tables
  std::optional<CrossRail> cross_rail{};  // if empty, see `Router::route`
  std::uint32_t ports_of_message = 1;     // the most that one message takes, where a rank is a whole server
  Per per = Per::packet;
};

// What decides whether a fabric can be routed as a spec says. The closed forms know it as well as the graph does.
struct FabricLayout {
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
  EndpointId via{none};                 // on the switch that it must visit first

  [[nodiscard]] bool has_arrived(const RouteState& route) const {
    return via == EndpointId{none} && route.has_arrived(position);
  }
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

  // Chooses a live hop for a header that has not arrived. The caller moves the position on.
  virtual NextHop select(RouteState& route, RouteHeader& header, const Congestion& congestion) = 0;
};

// Gives a HopPolicy its `extend`. It knows the policy's class, so the walk makes no virtual call of the policy.
template <class Kind>
class WalkedPolicy final : public Kind {
 public:
  using Kind::Kind;

  [[gnu::flatten]] void extend(RouteState& route, const Congestion& congestion, Path& path) override {
    for (RouteHeader header = Kind::start(route, congestion); !header.has_arrived(route);) {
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

enum class Detours : std::uint8_t { off, always, by_load };

struct PolicyInfo {
  using Make = std::unique_ptr<Policy> (*)(const Network& network, const RoutingSpec& spec);

  std::string_view name;
  Make make;

  // These say which of the keys of RoutingSpec it takes.
  bool takes_connections = false, takes_file = false;

  // It calls `RouteState::deterministic_hop`, so some networks need balanced routes for it.
  bool takes_static_routes = false;

  // Its choice depends on the flows under way, so a pair's path may change from step to step.
  bool watches_load = false;

  // It splits a flow over many paths, and lists only the first link of each of the network's bundles.
  bool splits_flows = false;

  // What takes its place if it chooses for each packet. A policy has that choice only if it has this.
  struct FluidLimit {
    Make make = nullptr;
    bool watches_load = false;
  } fluid_limit{};

  // What switches do with each packet, where the flow model splits flows. Under other policies packets follow their
  // flow.
  struct PerPacket {
    bool is_known = false;
    bool takes_least_loaded = false;  // of the hops on offer, and otherwise draws one
    Detours detours = Detours::off;
  } per_packet{};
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

// The spec's policy, or its fluid limit.
PolicyInfo find_policy(const RoutingSpec& spec);

// Whether the policy splits flows only because it chooses for each packet, so that `routing.per: flow` is a remedy.
bool is_fluid_limit(const RoutingSpec& spec);

// Throws if the fabric cannot be routed as the spec says.
PolicyInfo policy_for(const FabricLayout& layout, const RoutingSpec& spec);
PolicyInfo policy_for(const Fabric& fabric, const RoutingSpec& spec);

// Gives the network the bundles or the balanced routes that the policy needs. Call it after the faults. A tree of
// switches that reduce takes single links out of a bundle, so with `has_trees` there are none.
void prepare_routes(Network& network, const RoutingSpec& spec, bool has_trees);

}  // namespace fabricheck
