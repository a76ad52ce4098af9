// The path of one flow, and the state in which a policy builds it.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "common/invariant.hpp"
#include "topology/network.hpp"
#include "topology/paths.hpp"

namespace fabricheck {

// Where a flow goes.
struct Path {
  std::vector<LinkId> links;
  std::vector<double> shares;  // the fraction of the flow on each link; empty if each carries all of it
  double latency = 0;
  double rate_bound = HUGE_VAL;                                                // what the flow would get alone
  std::pair<EndpointId, EndpointId> ends{EndpointId{none}, EndpointId{none}};  // of its way through the network

  [[nodiscard]] double share(std::size_t hop) const { return shares.empty() ? 1 : shares[hop]; }

  void clear() {
    links.clear();
    shares.clear();
    latency = 0;
    rate_bound = HUGE_VAL;
    ends = {EndpointId{none}, EndpointId{none}};
  }

  [[gnu::always_inline]] void add(const Network& network, LinkId link) {
    FABRICHECK_DEBUG_ASSERT(network.capacity(link) > 0);
    latency += network.fabric.link_class(link).latency().seconds;
    rate_bound = std::min(rate_bound, network.capacity(link));
    links.push_back(link);
    if (!shares.empty()) shares.push_back(1);
  }

  // The caller adds the latency, since the parts of a split flow travel side by side.
  void add_share(const Network& network, LinkId link, double share) {
    rate_bound = std::min(rate_bound, network.capacity(link) / share);
    if (share != 1 || !shares.empty()) {
      shares.resize(links.size(), 1);
      shares.push_back(share);
    }
    links.push_back(link);
  }
};

struct FlowIdentity {
  AcceleratorId from{}, to{};
  EndpointId source{}, destination{};
  std::uint32_t connection = 0;
};

// One flow's way from its first switch to its last, as a policy sees it. A hop is live if its link is, and so is some
// way on from there.
class RouteState {
 public:
  explicit RouteState(const Network& network) : network_(network), destination_(network.fabric, EndpointId{0}) {}

  // Turns to another flow. It keeps nothing of the last one, so flows may take turns at every hop.
  void begin(Paths& paths, const FlowIdentity& flow) {
    paths_ = &paths;
    flow_ = flow;
    aim_at(flow.destination);
  }

  // For a detour, whose first half ends elsewhere than the flow.
  void aim_at(EndpointId endpoint) {
    destination_ = Destination(network_.fabric, endpoint);
    if (!dead_ends_.empty()) dead_ends_.clear();
  }

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const FlowIdentity& flow() const { return flow_; }
  [[nodiscard]] const Destination& destination() const { return destination_; }
  [[nodiscard]] Position start() const { return {network_.fabric.switch_of(flow_.source)}; }
  [[nodiscard]] bool has_arrived(const Position& position) const { return position.at == destination_.last_switch; }

  // All the hops on offer, whether live or dead. The result is valid until the next call.
  const Choices& choices(const Position& position) {
    choices_.clear();
    paths_->offer(position, destination_, choices_);
    return choices_;
  }

  std::vector<NextHop> live_hops(const Position& position);
  bool can_arrive(const Position& position);
  bool is_live(const NextHop& hop) {
    return (hop.link == no_link || network_.capacity(hop.link) > 0) && can_arrive(hop.next);
  }

  // One live hop from a position that can arrive. `pick(choices)` gives a number, which is taken modulo the choices; if
  // that choice is dead, modulo the live ones.
  template <class Pick>
  NextHop choose(const Position& position, Pick pick) {
    const Choices& offered = choices(position);
    FABRICHECK_DEBUG_ASSERT(offered.size() > 0);
    const std::uint32_t number = offered.size() == 1 ? 0 : pick(offered);
    const NextHop hop = offered[number < offered.size() ? number : number % offered.size()];
    if (!network_.may_lack_paths || is_live(hop)) return hop;
    const std::vector<NextHop> live = live_hops(position);
    FABRICHECK_ASSERT(!live.empty());
    return live[number % live.size()];
  }

  NextHop deterministic_hop(const Position& position) {
    if (!network_.balanced.empty()) [[unlikely]] {
      const LinkId link = network_.balanced.next_link(network_.fabric, position.at, destination_.endpoint);
      return {link, {network_.fabric.target(link)}};
    }
    return choose(position, [](const Choices& offered) { return offered.deterministic; });
  }

 private:
  const Network& network_;
  Paths* paths_ = nullptr;
  FlowIdentity flow_;
  Destination destination_;
  Choices choices_;
  std::set<Position> dead_ends_;
};

}  // namespace fabricheck
