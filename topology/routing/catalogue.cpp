#include "common/text.hpp"
#include "topology/routing/policy.hpp"

// One row for each file in policies/, which defines a function of that name.
// clang-format off
#define FABRICHECK_POLICIES(ROW) \
  ROW(static_policy) \
  ROW(ecmp_policy) \
  ROW(spray_policy) \
  ROW(adaptive_policy) \
  ROW(valiant_policy) \
  ROW(ugal_policy) \
  ROW(tables_policy)
// clang-format on

namespace fabricheck {

#define FABRICHECK_DECLARE_POLICY(name) PolicyInfo name();
FABRICHECK_POLICIES(FABRICHECK_DECLARE_POLICY)

const std::vector<PolicyInfo>& policy_catalogue() {
#define FABRICHECK_CALL_POLICY(name) name(),
  static const std::vector<PolicyInfo> catalogue{FABRICHECK_POLICIES(FABRICHECK_CALL_POLICY)};
  return catalogue;
}

PolicyInfo find_policy(const RoutingSpec& spec) {
  const auto found = std::ranges::find(policy_catalogue(), spec.policy, &PolicyInfo::name);
  if (found == policy_catalogue().end())
    throw bad_key("routing.policy", "there is no policy " + in_quotes(spec.policy));
  const PolicyInfo::FluidLimit& limit = found->fluid_limit;
  if (spec.per == Per::flow || limit.make == nullptr) return *found;
  return {.name = found->name,
          .make = limit.make,
          .watches_load = limit.watches_load,
          .splits_flows = true,
          .fluid_limit = limit,
          .per_packet = found->per_packet};
}

bool is_fluid_limit(const RoutingSpec& spec) {
  return spec.per == Per::packet && find_policy(spec).fluid_limit.make != nullptr;
}

void prepare_routes(Network& network, const RoutingSpec& spec, bool has_trees) {
  const PolicyInfo policy = policy_for(network.fabric, spec);
  if (policy.splits_flows && !has_trees) network.bundles = {network.fabric, network.capacities};
  if (policy.takes_static_routes && network.fabric.traits().balances_routes)
    network.balanced = {network.fabric, network.capacities};
}

PolicyInfo policy_for(const Fabric& fabric, const RoutingSpec& spec) {
  return policy_for(FabricLayout{fabric.has_scale_up(), fabric.traits().isolated_rails}, spec);
}

PolicyInfo policy_for(const FabricLayout& layout, const RoutingSpec& spec) {
  if (spec.cross_rail == CrossRail::scale_up && !layout.has_scale_up) {
    throw bad_fit("routing.cross_rail",
                  "the servers have no scale-up links to change rail on; add fabric.scale_up, or leave this key out");
  }
  if (spec.cross_rail == CrossRail::network && layout.isolated_rails) {
    throw bad_fit("routing.cross_rail",
                  "the rails are isolated, so the network cannot carry a flow between them; write scale-up, or give "
                  "the rails shared spines");
  }
  return find_policy(spec);
}

}  // namespace fabricheck
