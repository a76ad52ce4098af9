// Static routing: at each switch the family's deterministic hop or the balanced one, which depends on the destination
// alone.
#include "topology/routing/policy.hpp"

namespace fabricheck {
namespace {

class Static : public HopPolicy {
 public:
  NextHop select(RouteState& route, RouteHeader& header, const Congestion& /*congestion*/) override {
    return route.deterministic_hop(header.position);
  }
};

}  // namespace

PolicyInfo static_policy() { return {.name = "static", .make = make_policy<Static>, .takes_static_routes = true}; }

}  // namespace fabricheck
