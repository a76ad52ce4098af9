// The keys of the default switch, and of the leaves, spines and cores that differ from it.
#include "topology/keys/fabric_keys.hpp"

namespace fabricheck {
namespace {

struct SwitchKeys {
  FabricSpec& spec;
  const HasRole& has_role;
};

void add_role_rows(std::vector<KeyOf<SwitchKeys>>& rows, Role role) {
  using Row = KeyOf<SwitchKeys>;
  const std::string path = "fabric." + std::string(name_of(role));
  const std::string_view fabrics = role == Role::core ? "trees and imports" : "trees, imports and leaf-spine groups";
  const auto add = [&]<class Value>(const char* name, ValueType<Value> type,
                                    std::optional<Value> SwitchOverrides::*member) -> Row& {
    const bool needs_design = type.type == KeyType::speed;
    const auto own = [role, member](SwitchKeys& keys) -> std::optional<Value>& {
      return keys.spec.switch_overrides[role].*member;
    };
    const auto applies = [role, needs_design](const SwitchKeys& keys, const KeyReader&) {
      return keys.has_role(role) && !(needs_design && keys.spec.is_from_file());
    };
    return rows.emplace_back(path + name, type, own, "As for `fabric.switch`")
        .otherwise("that of `fabric.switch`")
        .only_for(needs_design ? (role == Role::core ? "trees" : "trees and leaf-spine groups") : fabrics, applies);
  };
  rows.push_back(
      Row(path, KeyType::section, "Where the switches of this role differ from the default").only_for(fabrics));
  add(".ports", takes::count, &SwitchOverrides::ports).at_most(max_radix);
  add(".port_speed", takes::speed, &SwitchOverrides::port_speed);
  add(".latency", takes::duration, &SwitchOverrides::latency);
  add(".power", takes::power, &SwitchOverrides::power);
}

const KeyTable<SwitchKeys>& switch_keys() {
  using Row = KeyOf<SwitchKeys>;
  static const KeyTable<SwitchKeys> table = [] {
    const auto of_default = []<class Value>(Value SwitchSpec::*member) {
      return [member](SwitchKeys& keys) -> Value& { return keys.spec.default_switch.*member; };
    };
    const auto is_designed = [](const SwitchKeys& keys, const KeyReader&) { return !keys.spec.is_from_file(); };
    // clang-format off
    std::vector<Row> rows{
      Row("fabric.switch", KeyType::section, "The default model of switch"),
      Row("fabric.switch.ports", takes::count, of_default(&SwitchSpec::ports), "Ports of a switch, before breaking out or joining")
          .by_default("64").otherwise("an import's own").at_most(max_radix),
      Row("fabric.switch.port_speed", takes::speed, of_default(&SwitchSpec::port_speed), "Of one port; it sets the radix")
          .otherwise("that of its fastest cable").only_for(designed, is_designed).see("sizing.md#radix"),
      Row("fabric.switch.latency", takes::duration, of_default(&SwitchSpec::latency), "Paid at each switch").by_default("300ns"),
      Row("fabric.switch.power", takes::power, of_default(&SwitchSpec::power), "Of one switch, without optics")
          .otherwise("by throughput").see("sizing.md#optics-and-power")};
    // clang-format on
    for (const Role role : tree_roles) add_role_rows(rows, role);
    return KeyTable<SwitchKeys>{"Switches", rows};
  }();
  return table;
}

}  // namespace

KeySection switch_section() { return switch_keys().section(); }

void read_switches(KeyReader& keys, FabricSpec& spec, const HasRole& has_role) {
  SwitchKeys switches{spec, has_role};
  switch_keys().read(keys, switches);
}

}  // namespace fabricheck
