#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/commonest.hpp"
#include "common/partition.hpp"
#include "common/text.hpp"
#include "topology/audit/bisection.hpp"
#include "topology/audit/distances.hpp"
#include "topology/census.hpp"
#include "topology/families/clos/clos.hpp"
#include "topology/families/imported/imported_fabric.hpp"
#include "topology/families/imported/speeds.hpp"
#include "topology/routing/shortest_paths.hpp"

namespace fabricheck {
namespace {

std::string note_on_assumed_ports(Role role, Count used, Count assumed) {
  return fmt::format(
      "the file does not say how many ports a switch has, so each counts as having {0}, which also sets its power. No "
      "{1} uses more than {2}; if those are smaller switches, give fabric.{1}.ports",
      assumed, name_of(role), used);
}

// The longest shortest path. In a tree it has two cables of each tier.
Duration longest_path_latency(const FabricSpec& spec, const Parts& census, Count switches) {
  const auto latency = [&spec](Tier tier) { return spec.cable(tier).latency.seconds; };
  const double cables = real(switches - 1);
  const double low = std::min(cables, 2.0);
  const bool is_tree = census[Tier::local] + census[global_cable] == 0;
  const double global = census[global_cable] > 0 ? std::min(cables, 1.0) : 0;
  const double between =
      is_tree ? low * latency(leaf_spine_cable) +
                    (cables - low) * latency(census[core_switch] > 0 ? spine_core_cable : leaf_spine_cable)
              : global * latency(global_cable) + (cables - global) * latency(Tier::local);
  const double leaves = census[spine_switch] == 0 ? real(switches) : std::min(real(switches), 2.0);
  const double cores = census[core_switch] > 0 && switches >= 5 ? 1 : 0;
  const auto of_role = [&spec](Role role) { return spec.switch_of(role).latency.seconds; };
  const double in_switches = leaves * of_role(leaf_switch) + (real(switches) - leaves - cores) * of_role(spine_switch) +
                             cores * of_role(core_switch);
  return {spec.nic_latency.seconds + in_switches + 2 * latency(Tier::endpoint) + between};
}

double worst_oversubscription(const Fabric& fabric, Role role) {
  double worst = 1;
  for (const VertexId vertex : fabric.switches()) {
    const auto [down, up] = gbps_down_and_up(fabric, vertex);
    if (fabric.vertex(vertex).role == role && up > 0) worst = std::max(worst, down / up);
  }
  return worst;
}

// What the worst-off group's global cables give each of its endpoints. Only a `cables` file marks such cables.
double global_share(const Fabric& fabric) {
  const std::size_t size = fabric.network_vertices().size();
  Partition groups(size);
  for (const LinkId link : fabric.network_links()) {
    if (fabric.link_class(link).tier != global_cable)
      groups.join(index(fabric.source(link)), index(fabric.target(link)));
  }
  std::vector<double> out(size);
  std::vector<double> endpoints(size);
  for (const LinkId link : fabric.network_links()) {
    const std::uint32_t group = groups.find(index(fabric.source(link)));
    if (fabric.link_class(link).tier == global_cable) out[group] += fabric.link_class(link).speed.bytes_per_second;
    if (fabric.is_endpoint(fabric.source(link))) ++endpoints[group];
  }
  double least = HUGE_VAL;
  for (std::size_t group = 0; group < size; ++group) {
    if (out[group] > 0 && endpoints[group] > 0) least = std::min(least, out[group] / endpoints[group]);
  }
  return least;
}

// A fat tree of as many planes, whose switches all have the import's commonest number of ports.
FabricSpec as_fat_tree(FabricSpec spec, Count endpoints) {
  spec.server = {1, spec.planes};
  spec.scale_up.reset();
  spec.family = clos_family();
  spec.parameters = TreeSpec{.servers = endpoints / spec.planes};
  for (auto& [role, own] : spec.switch_overrides) own.ports.reset();
  return spec;
}

// Sizes a tree that is non-blocking, if it can be. Gives nothing if no tree is that large.
std::optional<Sizing> size_like_fat_tree(FabricSpec spec) {
  for (;; tree_of(spec).leaf_oversubscription *= 2) {
    try {
      return size_fabric(spec);
    } catch (const Error&) {
      if (tree_of(spec).leaf_oversubscription > real(spec.default_switch.ports)) return std::nullopt;
    }
  }
}

// The graph's own counts, where there is no tree to set beside it. A tree's figures keep their columns, and are empty.
Sizing size_from_graph(const FabricSpec& spec, const Fabric& fabric, const Parts& census) {
  Sizing sizing = size_fabric(as_fat_tree(spec, spec.planes));
  for (Field& figure : sizing.figures) figure.value = {};
  sizing.accelerators = fabric.servers().accelerator_count();
  sizing.radix = spec.default_switch.ports;
  sizing.even = sizing.formula = census;
  sizing.why_even_differs.clear();
  sizing.bisection = from_gbps(bisection_upper_bound(fabric, SwitchGraph(fabric)));
  return sizing;
}

// A cable keeps the medium that the file gives it, unless the experiment gives its tier another than the commonest.
Medium medium_of(const ImportedFabric::Cable& cable, const ImportedFabric& imported, const FabricSpec& spec) {
  if (cable.is_internal) return Medium::copper;
  const Medium of_tier = spec.cable(cable.tier).medium;
  const auto usual = imported.media.find(cable.tier);
  return usual != imported.media.end() && usual->second == of_tier ? cable.medium.value_or(of_tier) : of_tier;
}

// Domains take the servers in order.
Servers servers_of(const ImportedFabric& imported, const FabricSpec& spec) {
  std::vector<std::uint32_t> firsts = imported.first_endpoints;
  for (std::uint32_t& first : firsts) first /= narrow(spec.planes);
  if (!spec.scale_up || !spec.scale_up->domain) return {Grouping(firsts), Grouping(firsts), {1, spec.planes}};
  const Count domain = spec.domain_size();
  for (std::size_t server = 0; server + 1 < firsts.size(); ++server) {
    const Count before = firsts[server] % domain;
    const Count with = before + firsts[server + 1] - firsts[server];
    if (with <= domain) continue;
    throw bad_key(
        "fabric.scale_up.domain",
        fmt::format("a domain of {} is no whole number of servers: it has {} before {}, and {} with it",
                    counted(domain, "accelerator"), before, in_quotes(imported.identities.servers[server]), with));
  }
  return {Grouping(firsts), {firsts.back(), domain}, {1, spec.planes}};
}

Fabric wire(const FabricSpec& spec, const std::shared_ptr<const ImportedFabric>& contents,
            const std::vector<Bandwidth>& speeds) {
  const ImportedFabric& imported = *contents;
  const auto has_tier = [&imported](Tier tier) {
    return std::ranges::count(imported.cables, tier, &ImportedFabric::Cable::tier) > 0;
  };
  FabricBuilder builder(spec, servers_of(imported, spec),
                        {.isolated_rails = !imported.rails.empty(),
                         .is_designed = false,
                         .may_be_in_pieces = true,
                         .identities = {contents, &imported.identities},
                         .rail_of = imported.rails,
                         .balances_routes = has_tier(Tier::local) && !has_tier(global_cable)});
  for (const Role role : imported.roles) builder.add_switch(role);
  for (std::size_t i = 0; i < imported.cables.size(); ++i) {
    const ImportedFabric::Cable& cable = imported.cables[i];
    builder.connect(cable.ends[0], cable.ends[1], cable.tier, speeds[i], medium_of(cable, imported, spec),
                    cable.latency);
  }
  return std::move(builder).finish();
}

// Refuses the keys for which the file says too little.
void require_known_parts(const ImportedFabric& imported, const FabricSpec& spec) {
  if (!spec.prices.empty() && std::ranges::any_of(imported.cables, &ImportedFabric::Cable::is_internal)) {
    throw bad_key("fabric.prices",
                  "the fabric has a director, which has no price; to price each of its chips as a switch and each link "
                  "between them as a copper cable, import what `export --as cables` writes without this key");
  }
  if (spec.scale_up && !spec.scale_up->domain && 2 * imported.nameless_adapters > imported.first_endpoints.back()) {
    throw bad_key("fabric.scale_up",
                  fmt::format("{} not name their servers, so these links would join nothing; make the dump with "
                              "--node-name-map, or group the adapters in order with fabric.scale_up.domain",
                              counted(imported.nameless_adapters, "adapter does", "adapters do")));
  }
}

}  // namespace

LoadedFiles load_imported(FabricSpec& spec, LineReader& reader, const IsGiven& is_given) {
  ImportedSpec& own = import_of(spec);
  own.contents = std::make_shared<const ImportedFabric>(read_imported_fabric(reader, own.adapters, spec.planes));
  const ImportedFabric& imported = *own.contents;
  LoadedFiles loaded{.notes = imported.notes};
  require_known_parts(imported, spec);
  if (imported.has_latencies() && is_given("fabric.cable_latency"))
    loaded.notes.emplace_back("fabric.cable_latency counts only for the cables to which the file gives no latency");
  const SettledSpeeds speeds = settle_speeds(imported, spec, is_given("fabric.link_speed.endpoint"), reader);
  spec.link_speed = speeds.commonest;
  own.speed_findings = speeds.findings;
  if (const std::string key = "fabric.switch.ports"; !is_given(key)) {
    loaded.defaults.push_back({key, spec.default_switch.ports = imported.commonest_ports});
    for (const auto& [role, ports] : imported.role_ports) {
      if (ports == imported.commonest_ports || is_given(fmt::format("fabric.{}.ports", name_of(role)))) continue;
      if (!imported.tiers_differ_in_speed) {
        if (2 * ports <= imported.commonest_ports)
          loaded.notes.push_back(note_on_assumed_ports(role, ports, imported.commonest_ports));
        continue;
      }
      spec.switch_overrides[role].ports = ports;
      loaded.defaults.push_back({fmt::format("fabric.{}.ports", name_of(role)), ports});
    }
  }
  for (const auto& [tier, medium] : imported.media) {
    if (const std::string key = "fabric.cables." + key_name(tier); !is_given(key))
      loaded.defaults.push_back({key, std::string(name_of(spec.cables[tier].medium = medium))});
  }
  for (std::size_t i = 1; i < imported.first_endpoints.size(); ++i) {  // the largest server stands for them all
    spec.server.ports =
        std::max<Count>(spec.server.ports, imported.first_endpoints[i] - imported.first_endpoints[i - 1]);
  }
  spec.server.accelerators = spec.server.ports / spec.planes;
  own.graph = std::make_shared<const Fabric>(wire(spec, own.contents, speeds.of_cables));
  return loaded;
}

LoadedFiles ImportedFamily::load_files(FabricSpec& spec, const IsGiven& is_given) const {
  try {
    LineReader reader(import_of(spec).file);
    return load_imported(spec, reader, is_given);
  } catch (const Error& error) {
    throw bad_key(error.key().empty() ? "fabric.file" : error.key(), error.what());
  }
}

Fabric ImportedFamily::build(const FabricSpec& spec) const { return *import_of(spec).graph; }

Sizing ImportedFamily::size(const FabricSpec& spec) const {
  const ImportedFabric& imported = *import_of(spec).contents;
  const Fabric& fabric = *import_of(spec).graph;
  const Parts census = take_census(fabric);
  const std::optional<Sizing> tree = size_like_fat_tree(as_fat_tree(spec, census[Role::endpoint]));
  Sizing sizing = tree ? *tree : size_from_graph(spec, fabric, census);
  sizing.servers = fabric.servers().count();
  sizing.summary = (spec.planes > 1 ? counted(spec.planes, "plane") + ", " : "") + "mostly " +
                   describe_radix(sizing.radix, spec.link_speed);
  sizing.expected.reset();
  sizing.findings = imported.findings;
  std::ranges::copy(import_of(spec).speed_findings, std::back_inserter(sizing.findings));
  if (!imported.has_chosen_adapters)
    std::ranges::copy(survey_adapters(imported, fabric), std::back_inserter(sizing.findings));
  const std::string alike = imported.tiers_differ_in_speed
                                ? "switches of as many ports, with every port at " + format_gbps(spec.link_speed.gbps())
                                : "the same switches";
  sizing.findings.push_back((tree ? "the formula's counts are for a fat tree of as many endpoints and " + alike
                                  : fmt::format("a fat tree of {}-port switches cannot be this large, so the formula's "
                                                "counts and bisection are the graph's own",
                                                spec.default_switch.ports)) +
                            "; alpha and beta come from the graph");

  std::map<Tier, std::vector<double>> speeds;
  for (const LinkId link : fabric.network_links())
    speeds[fabric.link_class(link).tier].push_back(fabric.link_class(link).speed.bytes_per_second);
  for (const auto& [tier, all] : speeds) sizing.tier_speeds[tier] = Bandwidth{commonest(all)};
  sizing.sustained = {commonest(speeds[Tier::endpoint]) /
                      (worst_oversubscription(fabric, leaf_switch) * worst_oversubscription(fabric, spine_switch))};
  const SwitchGraph graph(fabric);
  const bool has_unmarked_cuts = census[Tier::local] > 0 && census[global_cable] == 0;
  sizing.sustained.bytes_per_second =
      std::min(sizing.sustained.bytes_per_second,
               has_unmarked_cuts
                   ? bisection_share(fabric, from_gbps(bisection_upper_bound(fabric, graph))).bytes_per_second
                   : global_share(fabric)) *
      real(spec.planes);
  sizing.beta = {sizing.sustained.bytes_per_second * spec.efficiency};
  sizing.alpha =
      imported.has_latencies()
          ? longest_latency(fabric, sizing.findings)
          : longest_path_latency(spec, census, measure_distances(fabric, graph).value_or(Distances()).diameter + 1);
  return sizing;
}

std::unique_ptr<Paths> ImportedFamily::paths(const FabricSpec& /*spec*/, const Fabric& fabric) const {
  return std::make_unique<ShortestPaths>(fabric, ShortestPaths::Turns::any);
}

}  // namespace fabricheck
