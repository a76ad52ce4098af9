// Valiant routing: every packet takes a detour or, if the choice is made for each flow, all of a pair's take the same.
#include "topology/routing/detour.hpp"

namespace fabricheck {
namespace {

class Valiant : public DetourPolicy {
 public:
  using DetourPolicy::DetourPolicy;

  RouteHeader start(RouteState& route, const Congestion& /*congestion*/) override { return detour(route); }
};

}  // namespace

PolicyInfo valiant_policy() {
  return {.name = "valiant",
          .make = make_policy<Valiant>,
          .takes_static_routes = true,
          .fluid_limit = {make_policy<DetourSpread>},
          .per_packet = {true, false, Detours::always}};
}

}  // namespace fabricheck
