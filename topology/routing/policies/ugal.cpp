// UGAL chooses between the minimal path and a detour, by the load that a flow sees when it starts.
#include <algorithm>
#include <cmath>

#include "common/tolerances.hpp"
#include "topology/routing/detour.hpp"

namespace fabricheck {
namespace {

// The whole flow takes the one with the lower product of load and hops, and the minimal one on a tie. A path's load is
// that of its busiest link between switches.
class Ugal : public DetourPolicy {
 public:
  using DetourPolicy::DetourPolicy;

  RouteHeader start(RouteState& route, const Congestion& congestion) override {
    const bool has_minimal = !route.network().may_lack_paths || route.can_arrive(route.start());
    const double minimal = has_minimal ? weigh(route, congestion, {route.start()}) : HUGE_VAL;
    if (minimal == 0) return {route.start()};
    const RouteHeader other = detour(route);
    return weigh(route, congestion, other) < minimal * (1 - tolerance::rounding) ? other : RouteHeader{route.start()};
  }

 private:
  double weigh(RouteState& route, const Congestion& congestion, RouteHeader header) {
    double load = 0;
    Count links = 0;
    while (!header.has_arrived(route)) {
      const NextHop hop = DetourPolicy::select(route, header, congestion);
      header.position = hop.next;
      if (hop.link == no_link) continue;
      load = std::max(load, congestion.load(hop.link));
      ++links;
    }
    return load * real(links);
  }
};

// The largest part of the flow stays minimal that leaves no minimal link busier than both the flow's own ports and its
// detours. Those count by their busiest link or, if that is less, by their mean load and a bias.
// The rest is spread over those.
class UgalSpread : public DetourSpread {
 public:
  UgalSpread(const Network& network, const RoutingSpec& spec)
      : DetourSpread(network, spec), shares_(network.capacities.size()) {}

  void extend(RouteState& route, const Congestion& congestion, Path& path) override {
    const Network& network = route.network();
    const auto with_flow = [&](LinkId link, double share) {
      return congestion.load(link) + share / network.capacity(link);
    };
    const double ports =
        std::max(with_flow(Fabric::uplink(route.flow().source), 1), with_flow(route.destination().last_link, 1));
    const Spread& direct = minimal(route);
    const auto has_room = [&](const auto& part) {
      return with_flow(part.first, part.second) <= ports * (1 + tolerance::replay);
    };
    if (std::ranges::all_of(direct.shares, has_room)) return direct.append_to(path, network);

    const Spread& around = detours(route);
    for (const auto& [link, share] : direct.shares) shares_[index(link)].first = share;
    for (const auto& [link, share] : around.shares) shares_[index(link)].second = share;
    rising_.clear();
    falling_ = {{ports, 0}};
    Line weighed{0, 0};
    double hops = 0;
    for (const Spread* spread : {&direct, &around}) {
      for (const auto& [link, share] : spread->shares) {
        const auto [own, other] = std::exchange(shares_[index(link)], {});
        const Line line{with_flow(link, other), (own - other) / network.capacity(link)};
        if (own + other > 0) (own > other * (1 + tolerance::replay) ? rising_ : falling_).push_back(line);
        const double links = network.bundles.size_at(link);
        hops += other * links;
        weighed = {weighed.at_none + line.at_none * other * links, weighed.slope + line.slope * other * links};
      }
    }
    double part = minimal_part();
    constexpr double bias = 1.25;  // towards minimal paths, which take fewer links
    falling_ = {{ports, 0}, {bias * weighed.at_none / hops, bias * weighed.slope / hops}};
    part = std::min(part, minimal_part());
    if (part == 0 || part == 1) return (part == 0 ? around : direct).append_to(path, network);
    spreader.add(direct, part);
    spreader.add(around, 1 - part);
    spreader.take(std::max(direct.latency, around.latency)).append_to(path, network);
  }

 private:
  // A link's load, by the part of the flow that stays minimal.
  struct Line {
    double at_none, slope;
  };

  [[nodiscard]] double minimal_part() const {
    double least = 1;
    for (const Line& up : rising_) {
      double most = 0;
      for (auto down = falling_.begin(); down != falling_.end() && most < least; ++down)
        most = std::max(most, (down->at_none - up.at_none) / (up.slope - std::min(down->slope, 0.0)));
      least = std::min(least, most);
    }
    return least < tolerance::replay ? 0 : (least > 1 - tolerance::replay ? 1 : least);
  }

  std::vector<std::pair<double, double>> shares_;  // by link: those of the minimal path and of the detours
  std::vector<Line> rising_, falling_;
};

}  // namespace

PolicyInfo ugal_policy() {
  return {.name = "ugal",
          .make = make_policy<Ugal>,
          .takes_static_routes = true,
          .watches_load = true,
          .fluid_limit = {make_policy<UgalSpread>, true},
          .per_packet = {true, false, Detours::by_load}};
}

}  // namespace fabricheck
