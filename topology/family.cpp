#include "topology/family.hpp"

#include <fmt/format.h>

#include <set>

#include "common/text.hpp"

namespace fabricheck {
namespace {

void require_graph_limit(Count count, Count limit, std::string_view what) {
  if (count <= limit) return;
  throw bad_key("fabric", fmt::format("{} {} are past the limit of {} in a graph; `fabricheck size` needs no graph",
                                      format_count(count), what, format_count(limit)));
}

// Planes divide the ports of each accelerator, and a scale-up domain is made of servers.
void require_whole_servers(const FabricSpec& spec) {
  const auto [accelerators, ports] = spec.server;
  if (spec.planes > 1 && ports % (accelerators * spec.planes) != 0) {
    throw bad_key(
        "fabric.planes",
        fmt::format("each accelerator needs equally many ports on each of the {}, but a server has {} for {}; "
                    "ports_per_accelerator: {} would fit",
                    counted(spec.planes, "plane"), counted(ports, "port"), counted(accelerators, "accelerator"),
                    ceil_div(ports, accelerators * spec.planes) * spec.planes));
  }
  if (const Count domain = spec.domain_size(); domain % accelerators != 0) {
    const Count fewer = domain - domain % accelerators;
    throw bad_key("fabric.scale_up.domain",
                  fmt::format("a domain of {} is no whole number of servers of {}; {}{} would fit",
                              counted(domain, "accelerator"), accelerators,
                              fewer > 0 ? fmt::format("{} or ", fewer) : "", fewer + accelerators));
  }
}

}  // namespace

Kinds FabricSpec::kinds() const { return found_kinds ? *found_kinds : family->kinds(); }
bool FabricSpec::is_from_file() const { return family->is_from_file(); }

Kinds kinds_of(const Families& families) {
  std::set<Role> roles;
  std::set<Tier> tiers;
  for (const Family* family : families) {
    const Kinds own = family->kinds();
    roles.insert(own.roles.begin(), own.roles.end());
    tiers.insert(own.tiers.begin(), own.tiers.end());
  }
  return {{roles.begin(), roles.end()}, {tiers.begin(), tiers.end()}};
}

void require_short_paths(Count cables, const std::string& key) {
  constexpr Count longest = 4096;
  if (cables > longest)
    throw bad_key(key, fmt::format("a shortest path of {} is past the limit of {}", counted(cables, "cable"),
                                   format_count(longest)));
}

Sizing size_fabric(const FabricSpec& spec) {
  if (!spec.is_from_file()) require_whole_servers(spec);
  return spec.family->size(spec);
}

Fabric build_fabric(const FabricSpec& spec) {
  if (!spec.is_from_file()) {
    const Sizing sizing = size_fabric(spec);
    const Parts& parts = sizing.as_built();
    require_graph_limit(parts[Role::endpoint], max_graph_endpoints, "endpoints");
    require_graph_limit(sizing.accelerators, max_graph_endpoints, "accelerators");
    require_graph_limit(parts.links(), max_graph_cables, "cables");
  }
  return spec.family->build(spec);
}

}  // namespace fabricheck
