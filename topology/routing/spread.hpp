// Flows that are split over many paths: the fluid limit of a choice that is made for each packet. No packet is
// reordered or queued, and the flow pays the latency of its longest branch.
//
// A spread lists only the first link of each of the network's bundles, which makes a path of thousands of links one of
// six on an intact tree, and of a few more for each fault.
#pragma once

#include <unordered_map>

#include "topology/routing/max_flow.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// Where a flow goes between its first switch and its last.
struct Spread {
  std::vector<std::pair<LinkId, double>> shares;
  double latency = 0;

  void append_to(Path& path, const Network& network) const;
};

// Adds up the parts of one spread.
class Spreader {
 public:
  // How a part is divided among the live hops on offer.
  enum class Split : std::uint8_t {
    evenly,
    in_order,     // evenly, but in a torus only along the first dimension that is not yet right
    by_max_flow,  // by what can flow on through each next switch, and over parallel cables by their capacities
  };

  explicit Spreader(const Network& network) : network_(network), entry_of_(network.capacities.size(), none) {}

  // Sends `share` from each start to the route's last switch. Returns the longest latency.
  double add(RouteState& route, std::span<const Position> starts, double share, Split split);
  void add(const Spread& part, double share);

  // Gives the sum so far, and begins anew.
  Spread take(double latency);

 private:
  // The part of the flow that is at a switch, or at any that is like it.
  struct Branch {
    Position position;
    double share, latency;
  };

  void divide(RouteState& route, const Branch& branch, Split split);
  void weigh_by_max_flow(RouteState& route);
  void load(LinkId link, double share);
  void merge_next();

  const Network& network_;
  std::vector<Branch> branches_, next_;
  std::vector<std::pair<NextHop, double>> hops_;  // on which one branch goes on, each with its weight
  std::vector<std::pair<LinkId, double>> shares_;
  std::vector<std::uint32_t> entry_of_;  // by link, in `shares_`
  std::optional<MaxFlows> max_flows_;
};

// Keeps what has been worked out, up to a bound on its links. A reference holds until the next call.
template <class Value>
class SpreadCache {
 public:
  template <class Make>
  const Value& at(VertexId from, VertexId to, Make make) {
    constexpr std::size_t max_links = 1U << 23U, of_entry = 8;
    const Count key = Count{index(from)} << 32U | index(to);
    if (last_ != nullptr && key == last_key_) return *last_;
    auto found = known_.find(key);
    if (found == known_.end()) {
      Value value = make();
      if ((links_ += value.shares.size() + of_entry) > max_links) {
        known_.clear();
        links_ = 0;
      }
      found = known_.emplace(key, std::move(value)).first;
    }
    last_key_ = key;
    return *(last_ = &found->second);
  }

 private:
  std::unordered_map<Count, Value> known_;
  std::size_t links_ = 0;
  Count last_key_ = 0;
  const Value* last_ = nullptr;
};

// A policy that splits a flow over its minimal paths, alike for all the flows between two switches.
template <Spreader::Split split>
class MinimalSpread : public Policy {
 public:
  MinimalSpread(const Network& network, const RoutingSpec& /*spec*/) : spreader_(network) {}

  void extend(RouteState& route, const Congestion& /*congestion*/, Path& path) override {
    const auto make = [&] { return spreader_.take(spreader_.add(route, std::array{route.start()}, 1, split)); };
    known_.at(route.start().at, route.destination().last_switch, make).append_to(path, route.network());
  }

 private:
  Spreader spreader_;
  SpreadCache<Spread> known_;
};

}  // namespace fabricheck
