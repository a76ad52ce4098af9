// Whether the cables of a dragonfly's switches fit their ports.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "common/tolerances.hpp"
#include "topology/families/dragonfly/dragonfly.hpp"

namespace fabricheck {
namespace {

struct SwitchCables {
  Count down, local, global;
};

// Adds a sentence on how the switch spends its ports. They are counted at its cables' speed if there is only one.
SwitchModel budget_switch(const FabricSpec& spec, Role role, SwitchCables cables, Count global_ports,
                          std::vector<std::string>& sentences) {
  constexpr std::array<Tier, 3> tiers{Tier::endpoint, Tier::local, global_cable};
  constexpr std::array names{"down", "local", "global"};
  const std::array counts{cables.down, cables.local, cables.global};
  std::vector<Bandwidth> speeds;
  for (std::size_t i = 0; i < tiers.size(); ++i) {
    if (counts.at(i) > 0) speeds.push_back(spec.speed(tiers.at(i)));
  }
  const auto [slowest, fastest] = std::ranges::minmax(speeds);
  const SwitchModel model = SwitchModel::of(spec, role, fastest);
  const bool is_mixed = slowest != fastest;
  const double room = real(is_mixed ? model.ports : model.require_radix(spec, fastest));
  const auto size_of = [&](Tier tier) { return room / real(model.require_radix(spec, spec.speed(tier))); };

  double used = 0;
  std::vector<std::string> terms;
  for (std::size_t i = 0; i < tiers.size(); ++i) {
    terms.push_back(fmt::format("{} {}", counts.at(i), names.at(i)));
    if (counts.at(i) == 0) continue;
    used += real(counts.at(i)) * size_of(tiers.at(i));
    if (is_mixed) terms.back() += " at " + format_gbps(spec.speed(tiers.at(i)).gbps());
  }
  const std::string ports = is_mixed ? "ports of " + format_gbps(model.port_speed.gbps()) : "ports";
  const double slack = room * tolerance::rounding;
  if (used > room + slack) {
    throw bad_key(
        "fabric.group",
        fmt::format("a {} needs {:.10g} {} ({}) but {} {:.10g}; use larger switches, smaller groups or fewer "
                    "endpoints per switch",
                    name_of(role), used, ports, join(terms, " + "), is_mixed ? "it has" : "the radix is", room));
  }
  std::string& sentence =
      sentences.emplace_back(fmt::format("a {} uses {}{:.10g} of its {:.10g} {}: {}", name_of(role),
                                         cables.global > 0 ? "up to " : "", used, room, ports, join(terms, " + ")));
  const double most_global =
      real(cables.global) + std::floor((room + slack - used) / room * model.radix_at(spec.speed(global_cable)));
  if (most_global < real(global_ports))
    sentence += fmt::format("; only {:.10g} of its {} global ports could ever be cabled", most_global, global_ports);
  return model;
}

}  // namespace

PortBudget budget_ports(const DragonflySpec& dragonfly, const FabricSpec& spec) {
  const GroupLayout group(dragonfly);
  const Count down = dragonfly.endpoints_per_switch;
  const Count global = ceil_mul_div(dragonfly.groups - 1, dragonfly.links_per_arc, group.with_globals);
  const Count global_ports = dragonfly.global_ports_per_switch;
  PortBudget budget;
  if (!group.leaf_spine) {
    budget.lower = budget.upper =
        budget_switch(spec, Role::router, {down, group.local_ports(), global}, global_ports, budget.sentences);
    return budget;
  }
  budget.lower =
      budget_switch(spec, leaf_switch, {down, group.with_globals * group.links_per_pair, 0}, 0, budget.sentences);
  budget.upper = budget_switch(spec, spine_switch, {0, group.with_endpoints * group.links_per_pair, global},
                               global_ports, budget.sentences);
  return budget;
}

}  // namespace fabricheck
