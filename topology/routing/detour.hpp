// What the valiant and ugal policies have in common.
#pragma once

#include "common/random.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// A policy that may take Valiant's detour: minimally to a third group, drawn once for each pair of
// ranks, and minimally on. The first switch decides, and the header's position carries the group.
class DetourPolicy : public HopPolicy {
 public:
  DetourPolicy(const Network& network, const RoutingSpec& spec)
      : groups_(network.fabric.groups_per_plane()), seed_(stream_seed(spec.seed, Stream::routing)) {}

  static void require(const FabricLayout& layout, const RoutingSpec& spec) {
    if (layout.groups > 2) return;
    throw bad_fit("routing.policy", spec.policy +
                                        " goes by way of a third group, so it needs a dragonfly of three groups or "
                                        "more; write static, ecmp, spray or adaptive");
  }

  bool can_arrive(RouteState& route) override { return route.can_arrive(detour(route)); }

  NextHop select(RouteState& route, RouteHeader& header, const Congestion& /*congestion*/) override {
    return route.deterministic_hop(header.position);
  }

 protected:
  // The route's start, bound for its third group. Within a group there is no detour, nor where none is live.
  [[nodiscard]] Position detour(RouteState& route) const {
    const Fabric& fabric = route.network().fabric;
    const std::uint32_t from = fabric.vertex(route.start().at).group;
    const std::uint32_t to = fabric.vertex(route.destination().last_switch).group;
    const std::uint64_t drawn = hash_with(hash_with(seed_, index(route.flow().from)), index(route.flow().to)) >> 1U;
    const std::uint32_t first_of_plane = from - from % groups_;
    for (std::uint32_t tries = 0; from != to && tries < groups_ - 2; ++tries) {
      std::uint32_t third = first_of_plane + narrow((drawn + tries) % (groups_ - 2));
      if (third >= std::min(from, to)) ++third;
      if (third >= std::max(from, to)) ++third;
      const Position position{route.start().at, no_link, third};
      if (!route.network().may_lack_paths || route.can_arrive(position)) return position;
    }
    return route.start();
  }

 private:
  std::uint32_t groups_;
  std::uint64_t seed_;
};

}  // namespace fabricheck
