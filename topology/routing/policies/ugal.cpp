// UGAL: when a flow starts, it takes the minimal path or its pair's detour, whichever has the lower product of load and
// hops, and the minimal one on a tie. A path's load is that of its busiest link between switches.
#include <algorithm>
#include <cmath>

#include "common/tolerances.hpp"
#include "topology/routing/detour.hpp"

namespace fabricheck {
namespace {

class Ugal : public DetourPolicy {
 public:
  using DetourPolicy::DetourPolicy;

  RouteHeader start(RouteState& route, const Congestion& congestion) override {
    const bool has_minimal = !route.network().may_lack_paths || route.can_arrive(route.start());
    const double minimal = has_minimal ? weigh(route, congestion, route.start()) : HUGE_VAL;
    if (minimal == 0) return {route.start()};
    const Position other = detour(route);
    return {weigh(route, congestion, other) < minimal * (1 - tolerance::rounding) ? other : route.start()};
  }

 private:
  static double weigh(RouteState& route, const Congestion& congestion, Position position) {
    double load = 0;
    Count links = 0;
    while (!route.has_arrived(position)) {
      const NextHop hop = route.deterministic_hop(position);
      position = hop.next;
      if (hop.link == no_link) continue;
      load = std::max(load, congestion.load(hop.link));
      ++links;
    }
    return load * real(links);
  }
};

}  // namespace

PolicyInfo ugal_policy() {
  return {.name = "ugal", .make = make_policy<Ugal>, .require = Ugal::require, .watches_load = true};
}

}  // namespace fabricheck
