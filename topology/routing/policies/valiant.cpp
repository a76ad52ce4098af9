// Valiant routing: every flow between groups takes its pair's detour. Real switches draw per packet.
#include "topology/routing/detour.hpp"

namespace fabricheck {
namespace {

class Valiant : public DetourPolicy {
 public:
  using DetourPolicy::DetourPolicy;

  RouteHeader start(RouteState& route, const Congestion& /*congestion*/) override { return {detour(route)}; }
};

}  // namespace

PolicyInfo valiant_policy() { return {.name = "valiant", .make = make_policy<Valiant>, .require = Valiant::require}; }

}  // namespace fabricheck
