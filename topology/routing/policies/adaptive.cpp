// Adaptive routing keeps to minimal paths. Its fluid limit gives each of them what it can carry.
#include <algorithm>
#include <cmath>
#include <map>

#include "topology/routing/spread.hpp"

namespace fabricheck {
namespace {

// When a flow starts, it takes the path between its two switches whose busiest link has the fewest flows for its
// capacity, and the first such on a tie. It knows every link's load at once, and never moves afterwards.
class Adaptive : public HopPolicy {
 public:
  RouteHeader start(RouteState& route, const Congestion& congestion) override {
    best_load_ = HUGE_VAL;
    tried_.clear();
    search(route, congestion, route.start(), 0);
    FABRICHECK_ASSERT(best_load_ < HUGE_VAL);
    return {.position = route.start(), .source_route = {best_.rbegin(), best_.rend()}};
  }

  NextHop select(RouteState& /*route*/, RouteHeader& header, const Congestion& /*congestion*/) override {
    const NextHop hop = header.source_route.back();
    header.source_route.pop_back();
    return hop;
  }

 private:
  // It searches depth first, in the order of the choices, and leaves out what cannot beat the best so far.
  [[gnu::noinline]] void search(RouteState& route, const Congestion& congestion, const Position& position,
                                double load) {
    if (route.has_arrived(position)) {
      best_ = taken_;
      best_load_ = load;
      return;
    }
    const auto [earlier, is_first] = tried_.emplace(position, load);
    if (!is_first && earlier->second <= load) return;
    earlier->second = load;
    for (const NextHop& hop : route.live_hops(position)) {
      if (load >= best_load_) return;
      const double own = hop.link == no_link ? 0 : congestion.load(hop.link);
      if (own >= best_load_) continue;
      taken_.push_back(hop);
      search(route, congestion, hop.next, std::max(load, own));
      taken_.pop_back();
    }
  }

  std::vector<NextHop> taken_, best_;
  double best_load_ = 0;
  std::map<Position, double> tried_;  // the lightest load with which each position was reached
};

}  // namespace

PolicyInfo adaptive_policy() {
  return {.name = "adaptive",
          .make = make_policy<Adaptive>,
          .watches_load = true,
          .fluid_limit = {make_policy<MinimalSpread<Spreader::Split::by_max_flow>>},
          .per_packet = {true, true}};
}

}  // namespace fabricheck
