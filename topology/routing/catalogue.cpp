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

const PolicyInfo& find_policy(std::string_view name) {
  for (const PolicyInfo& policy : policy_catalogue()) {
    if (policy.name == name) return policy;
  }
  throw bad_key("routing.policy", "there is no policy " + in_quotes(name));
}

const PolicyInfo& policy_for(const Fabric& fabric, const RoutingSpec& spec) {
  return policy_for({fabric.groups_per_plane(), fabric.has_scale_up(), fabric.traits().isolated_rails}, spec);
}

const PolicyInfo& policy_for(const FabricLayout& layout, const RoutingSpec& spec) {
  const PolicyInfo& policy = find_policy(spec.policy);
  if (policy.require != nullptr) policy.require(layout, spec);
  if (spec.cross_rail == CrossRail::scale_up && !layout.has_scale_up) {
    throw bad_fit("routing.cross_rail",
                  "the servers have no scale-up links to change rail on; add fabric.scale_up, or leave this key out");
  }
  if (spec.cross_rail == CrossRail::network && layout.isolated_rails) {
    throw bad_fit("routing.cross_rail",
                  "the rails are isolated, so the network cannot carry a flow between them; write scale-up, or give "
                  "the rails shared spines");
  }
  return policy;
}

}  // namespace fabricheck
