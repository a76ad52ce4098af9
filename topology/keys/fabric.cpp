// The keys that the families of fabrics have in common: servers, links and cables.
#include <fmt/format.h>

#include "common/text.hpp"
#include "topology/keys/fabric_keys.hpp"

namespace fabricheck {
namespace {

const std::vector<FamilyKeys>& families() {
  static const std::vector<FamilyKeys> all{clos_keys(), dragonfly_keys(), imported_keys()};
  return all;
}

constexpr std::string_view trees_and_imports = "fat trees and rail-optimised fabrics, and imports";
constexpr std::string_view dragonflies_and_imports = "dragonflies and imports";

std::string_view where_it_runs(Tier tier) {
  return std::array{"From server to switch", "From leaf to spine", "From spine to core", "Within a group",
                    "Between groups"}
      .at(index(tier));
}

struct ServerKeys : ServerShape {
  std::optional<Count> ports_each;
};

void read_shared_ports(KeyReader& keys, const std::string& path, ServerKeys& server) {
  const Count most = server.accelerators * find_key("fabric.ports_per_accelerator")->most;
  server.ports = keys.count_up_to(path, most).value_or(server.accelerators * server.ports_each.value_or(1));
  if (server.ports_each && server.ports != server.accelerators * *server.ports_each) {
    keys.fail(path, "this contradicts ports_per_accelerator; give only one of the two");
  } else if (server.ports > server.accelerators && server.ports % server.accelerators != 0) {
    keys.fail(path, fmt::format("{} cannot be divided equally among {}", counted(server.ports, "port"),
                                counted(server.accelerators, "accelerator")));
  }
}

const KeyTable<ServerKeys>& server_keys() {
  using Row = KeyOf<ServerKeys>;
  static const KeyTable<ServerKeys> table = [] {
    std::vector<std::string> kinds;
    for (const FamilyKeys& family : families()) kinds.insert(kinds.end(), family.kinds.begin(), family.kinds.end());
    const auto is_not_shared = [](const ServerKeys&, const KeyReader& keys) {
      return keys.has("fabric.ports_per_accelerator") || !keys.has("fabric.ports_per_server");
    };
    // clang-format off
    return KeyTable<ServerKeys>{"The family and its servers", {
      Row("fabric.kind", KeyType::choice, "The family").one_of(kinds).required(),
      Row("fabric.accelerators_per_server", takes::count, &ServerKeys::accelerators, "Accelerators in each server")
          .by_default("1").otherwise("8 if rail-optimised").at_most(Count{1} << 20U).only_for(designed),
      Row("fabric.ports_per_accelerator", takes::count, &ServerKeys::ports_each, "Network ports of each accelerator")
          .by_default("1").otherwise("one for each plane").at_most(1024).only_for(designed, is_not_shared),
      Row("fabric.ports_per_server", KeyType::count, "Instead of `ports_per_accelerator`, where accelerators share ports",
          read_shared_ports).only_for(designed)}};
    // clang-format on
  }();
  return table;
}

const KeyTable<FabricSpec>& link_keys() {
  using Row = KeyOf<FabricSpec>;
  const auto has_one_speed = [](const FabricSpec& spec, const KeyReader& keys) {
    return !keys.is_map("fabric.link_speed") && (!spec.is_from_file() || keys.has("fabric.link_speed"));
  };
  const auto has_endpoint_speed = [](const FabricSpec& spec, const KeyReader& keys) {
    return keys.is_map("fabric.link_speed") && (!spec.is_from_file() || keys.has("fabric.link_speed.endpoint"));
  };
  const auto speed_of = [](Tier tier, std::string_view fabrics) {
    const auto member = [tier](FabricSpec& spec) -> std::optional<Bandwidth>& {
      return spec.cables.at(index(tier)).speed;
    };
    return Row("fabric.link_speed." + key_name(tier), takes::speed, member, where_it_runs(tier))
        .otherwise(tier == Tier::spine_core ? "that of `leaf_spine`"
                                            : (tier == Tier::global ? "that of `local`" : "that of `endpoint`"))
        .only_for(fabrics, [tier](const FabricSpec& spec, const KeyReader&) { return spec.has_tier(tier); });
  };
  const auto is_efficiency = [](const FabricSpec& spec) { return spec.efficiency >= 1e-6 && spec.efficiency <= 1; };
  // clang-format off
  static const KeyTable<FabricSpec> table{"Links", {
    Row("fabric.planes", takes::count, &FabricSpec::planes, "Copies of the fabric that never meet; port j of an accelerator is on plane j mod this")
        .otherwise("1").at_most(1024).see("sizing.md#planes"),
    Row("fabric.link_speed", takes::speed, &FabricSpec::link_speed, "Of every network link, each way; or a map")
        .by_default("400Gbps").otherwise("an import's own").only_for("", has_one_speed),
    Row("fabric.link_speed.endpoint", takes::speed, &FabricSpec::link_speed, where_it_runs(Tier::endpoint))
        .by_default("400Gbps").otherwise("an import's own").only_for("", has_endpoint_speed),
    speed_of(Tier::leaf_spine, trees_and_imports), speed_of(Tier::spine_core, trees_and_imports),
    speed_of(Tier::local, dragonflies_and_imports), speed_of(Tier::global, dragonflies_and_imports),
    Row("fabric.efficiency", takes::fraction, &FabricSpec::efficiency, "The part of the link speed that carries payload")
        .by_default("1").must(is_efficiency, "this must be above 0 and at most 1, as in 0.93 or 93%"),
    Row("fabric.nic_latency", takes::duration, &FabricSpec::nic_latency, "Paid once by each flow over the network")
        .by_default("1us"),
    Row("fabric.optics", KeyType::section, "The power of optics"),
    Row("fabric.optics.module_power", takes::power, &FabricSpec::module_power, "Of one pluggable transceiver")
        .otherwise("by link speed").see("sizing.md#optics-and-power"),
    Row("fabric.optics.aoc_end_power", takes::power, &FabricSpec::aoc_end_power, "Of one end of an active optical cable")
        .otherwise("the module's")}};
  // clang-format on
  return table;
}

const KeyTable<ScaleUp>& scale_up_keys() {
  using Row = KeyOf<ScaleUp>;
  // clang-format off
  static const KeyTable<ScaleUp> table{"Scale-up links", {
    Row("fabric.scale_up", KeyType::section, "A non-blocking switch for each scale-up domain; or `none`").one_of({"none"})
        .otherwise("`none`, but required for a training step on servers of several accelerators"),
    Row("fabric.scale_up.bandwidth", takes::speed_with_unit, &ScaleUp::bandwidth, "Per accelerator, each way").required(),
    Row("fabric.scale_up.latency", takes::duration, &ScaleUp::latency, "Paid once by each flow through it").by_default("1us"),
    Row("fabric.scale_up.domain", takes::count, &ScaleUp::domain, "The accelerators on one such switch: whole servers, in order")
        .otherwise("those of one server").at_most(Count{1} << 20U).see("sizing.md#scale-up-domains")}};
  // clang-format on
  return table;
}

std::optional<ScaleUp> read_scale_up(KeyReader& keys) {
  const std::string path = "fabric.scale_up";
  if (!keys.has(path)) return std::nullopt;
  if (!keys.is_map(path)) {
    const std::optional<std::string> word = keys.text(path);
    if (word && bare_name(*word) != "none") keys.fail(path, "write a map, as in {bandwidth: 450GB/s}, or none");
    return std::nullopt;
  }
  ScaleUp scale_up;
  scale_up_keys().read(keys, scale_up);
  return scale_up;
}

const KeyTable<FabricSpec>& cable_keys() {
  using Row = KeyOf<FabricSpec>;
  static const KeyTable<FabricSpec> table = [] {
    std::vector<Row> rows{Row("fabric.cables", KeyType::section, "The medium of each tier's cables"),
                          Row("fabric.cable_latency", KeyType::section, "The latency of each tier's cables")};
    const auto add = [&rows](Tier tier, std::string_view medium, std::string_view fabrics) {
      const std::string_view where = where_it_runs(tier);
      const auto has_tier = [tier](const FabricSpec& spec, const KeyReader&) { return spec.has_tier(tier); };
      const auto medium_of = [tier](FabricSpec& spec) -> Medium& { return spec.cables.at(index(tier)).medium; };
      const auto latency_of = [tier](FabricSpec& spec) -> Duration& { return spec.cables.at(index(tier)).latency; };
      rows.push_back(Row("fabric.cables." + key_name(tier), medium_names, medium_of, where)
                         .by_default(medium)
                         .only_for(fabrics, has_tier));
      rows.push_back(Row("fabric.cable_latency." + key_name(tier), takes::duration, latency_of, where)
                         .by_default("0ns")
                         .only_for(fabrics, has_tier));
    };
    add(Tier::endpoint, "copper", "");
    add(Tier::leaf_spine, "pluggable", trees_and_imports);
    add(Tier::spine_core, "pluggable", trees_and_imports);
    add(Tier::local, "copper", "fabrics with such cables, as dragonflies and imports have");
    add(Tier::global, "aoc", dragonflies_and_imports);
    return KeyTable<FabricSpec>{"Cables", rows};
  }();
  return table;
}

}  // namespace

std::vector<KeySection> fabric_sections() {
  std::vector<KeySection> sections{server_keys().section()};
  for (const FamilyKeys& family : families()) sections.push_back(family.section);
  sections.insert(sections.end(), {link_keys().section(), switch_section(), scale_up_keys().section(),
                                   cable_keys().section(), price_section()});
  return sections;
}

ServerShape read_servers(KeyReader& keys) {
  if (keys.has("fabric.planes") && !keys.has("fabric.ports_per_server"))
    keys.assume("fabric.ports_per_accelerator", {std::to_string(keys.count("fabric.planes").value_or(1))});
  ServerKeys server;
  server_keys().read(keys, server);
  return server;
}

void read_hardware(KeyReader& keys, FabricSpec& spec, const HasRole& has_role) {
  link_keys().read(keys, spec);
  read_switches(keys, spec, has_role);
  spec.scale_up = read_scale_up(keys);
  cable_keys().read(keys, spec);
  spec.prices = read_prices(keys, has_role);
}

FabricSpec read_fabric(KeyReader& keys) {
  FabricSpec spec;
  keys.require("fabric.kind");
  const std::string kind = keys.choice("fabric.kind").value_or("");
  for (const FamilyKeys& family : families()) {
    if (std::ranges::count(family.kinds, kind) > 0) family.read(keys, kind, spec);
  }
  if (kind.empty()) {  // the other keys are read for their errors
    spec.server = read_servers(keys);
    read_hardware(keys, spec);
  }
  return spec;
}

}  // namespace fabricheck
