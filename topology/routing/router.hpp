// Finds the links that the flows of a transfer between two accelerators cross.
#pragma once

#include <memory>
#include <utility>

#include "topology/routing/policy.hpp"

namespace fabricheck {

// Gives each flow of a transfer its path from accelerator to accelerator.
class Router {
 public:
  Router(const Network& network, const RoutingSpec& spec) : Router(network, spec, policy_for(network.fabric, spec)) {}
  Router(const Network& network, const RoutingSpec& spec, const PolicyInfo& policy);

  [[nodiscard]] bool stays_in_domain(AcceleratorId from, AcceleratorId to) const {
    return fabric_.has_scale_up() && fabric_.servers().domain_of(from) == fabric_.servers().domain_of(to);
  }

  // A transfer over the network is this many equal flows: one for each port and connection.
  [[nodiscard]] std::uint32_t max_flows() const { return max_flows_; }
  [[nodiscard]] std::uint32_t flows_between(AcceleratorId from, AcceleratorId to) const {
    return max_flows_ == 1 || stays_in_domain(from, to) ? 1 : max_flows_;
  }

  [[nodiscard]] std::uint32_t connections() const { return connections_; }

  // The path holds until the next call. Throws an Error of status `unfinished` if no live path joins the two.
  // Unless the spec says how flows change rail, one does so over the scale-up links where the rails are isolated, or
  // where the accelerators that would pass it on are among the `relays`, which are sorted.
  const Path& route(AcceleratorId from, AcceleratorId to, std::uint32_t flow,
                    std::span<const AcceleratorId> relays = {});

  // If the policy watches the load, a routed flow counts on its links until each is released.
  [[nodiscard]] bool watches_load() const { return !flows_.on_link.empty(); }
  void hold(const Path& path) {
    for (std::size_t hop = 0; watches_load() && hop < path.links.size(); ++hop)
      flows_.on_link[index(path.links[hop])] += FlowCounts::units_of(path.share(hop));
  }
  void release(LinkId link, double share) {
    FABRICHECK_DEBUG_ASSERT(flows_.on_link[index(link)] >= FlowCounts::units_of(share));
    flows_.on_link[index(link)] -= FlowCounts::units_of(share);
  }
  void release(const Path& path) {
    for (std::size_t hop = 0; watches_load() && hop < path.links.size(); ++hop)
      release(path.links[hop], path.share(hop));
  }

 private:
  // It counts in whole units, so that a link whose flows have left is exactly idle again.
  struct FlowCounts final : Congestion {
    static constexpr double units_per_flow = 0x1p32;
    static Count units_of(double share) { return static_cast<Count>(share * units_per_flow); }

    FlowCounts(const Network& of, std::size_t links) : network(of), on_link(links) {}
    [[nodiscard]] double load(LinkId link) const override {
      return real(on_link[index(link)]) / units_per_flow / network.capacity(link);
    }

    const Network& network;
    std::vector<Count> on_link;  // empty unless the policy watches the load
  };

  void cross_network(AcceleratorId from, AcceleratorId sender, AcceleratorId to, std::uint32_t flow);
  void cross_port(LinkId link);
  bool begin_live_route(const FlowIdentity& flow);
  void avoid_the_dead(FlowIdentity flow, AcceleratorId sender, std::uint32_t stripe);
  void cross_scale_up(AcceleratorId from, AcceleratorId to);
  void cross_rails(AcceleratorId from, AcceleratorId to, std::uint32_t flow);
  [[nodiscard]] std::uint32_t rail_of(AcceleratorId accelerator) const {
    return fabric_.rail_of(fabric_.servers().endpoint_of(accelerator));
  }
  [[nodiscard]] std::pair<AcceleratorId, AcceleratorId> relays_between(AcceleratorId from, AcceleratorId to) const;
  [[nodiscard]] bool has_relays(AcceleratorId from, AcceleratorId to, std::span<const AcceleratorId> relays) const;

  const Network& network_;
  const Fabric& fabric_;
  std::uint32_t connections_, max_flows_;
  bool keeps_to_rails_;  // a flow changes rail only over the scale-up links
  bool may_use_relays_;
  bool has_forwarders_ = fabric_.has_forwarders();
  std::unique_ptr<Paths> paths_;
  std::unique_ptr<Paths> detours_;  // shortest live paths, for pairs that have lost all the family's
  FlowCounts flows_;
  std::unique_ptr<Policy> policy_;
  RouteState route_;
  Path path_;
};

}  // namespace fabricheck
