#include "topology/families/imported/hardware.hpp"

#include <fmt/format.h>

#include <set>

#include "common/commonest.hpp"
#include "common/text.hpp"
#include "topology/audit/audit.hpp"
#include "topology/families/imported/names.hpp"

namespace fabricheck {
namespace {

using Kind = Inventory::Kind;

// A switch chip reports ports that are not on the panel: one for its aggregation node, and more for management on
// Quantum-3. In split-ready mode it reports each port as two of two lanes.
struct Chip {
  std::uint32_t reported, ports;
  bool is_split_ready;
};
constexpr std::array<Chip, 6> chips{{
    {37, 36, false},    // Switch-IB 2
    {41, 40, false},    // Quantum
    {81, 40, true},     //
    {65, 64, false},    // Quantum-2
    {129, 64, true},    //
    {149, 144, false},  // Quantum-3
}};

// Returns the switches whose last port holds an aggregation node.
std::set<std::uint32_t> leave_out_others(Inventory& inventory) {
  std::set<std::uint32_t> hosts;
  Count others = 0;
  for (std::uint32_t self = 0; self < inventory.devices.size(); ++self) {
    Inventory::Device& device = inventory.devices[self];
    const bool aggregates = device.kind == Kind::adapter && mentions(device.description, {"aggregation node"});
    if (aggregates) device.kind = Kind::other;
    if (device.kind != Kind::other) continue;
    ++others;
    while (!device.cables.empty()) {
      Inventory::Cable& cable = inventory.cables[device.cables.begin()->second];
      const Inventory::End& far = cable.far_from(self);
      if (aggregates && far.port == inventory.devices[far.device].ports) hosts.insert(far.device);
      inventory.leave_out(cable);
    }
  }
  if (others > 0) {
    inventory.findings.push_back(counted(others, "aggregation node or router is", "aggregation nodes or routers are") +
                                 " left out");
  }
  return hosts;
}

void leave_out_stray_cables(Inventory& inventory) {
  std::vector<std::string> findings;
  for (Inventory::Cable& cable : inventory.cables) {
    const auto& [one, other] = cable.ends;
    const bool is_loop = one.device == other.device;
    const bool joins_adapters =
        inventory.devices[one.device].kind == Kind::adapter && inventory.devices[other.device].kind == Kind::adapter;
    if (cable.is_left_out || !(is_loop || joins_adapters)) continue;
    inventory.leave_out(cable);
    findings.push_back(fmt::format("the cable from {} to {} is left out: {}", inventory.describe(one),
                                   inventory.describe(other),
                                   is_loop ? "it is a loop to its own device" : "it joins two adapters"));
  }
  add_findings(inventory.findings, findings, "loops or cables between adapters are left out");
}

// Ports are counted at the commonest cable's speed, so a split-ready switch has twice as many if that has two lanes.
bool is_mostly_split(const Inventory& inventory) {
  std::vector<std::pair<double, std::uint32_t>> speeds;
  for (const Inventory::Cable& cable : inventory.cables) {
    if (!cable.is_left_out) speeds.emplace_back(cable.speed.gbps.value_or(0), cable.speed.lanes);
  }
  return commonest(speeds).second == 2;
}

void count_ports(Inventory& inventory, const std::set<std::uint32_t>& with_aggregation_node) {
  // A number of ports is real if any switch that reports it has a cable on the last.
  std::set<std::uint32_t> real_counts;
  for (std::uint32_t self = 0; self < inventory.devices.size(); ++self) {
    const Inventory::Device& device = inventory.devices[self];
    const auto last = device.cables.find(device.ports);
    if (last != device.cables.end() &&
        inventory.devices[inventory.cables[last->second].far_from(self).device].chassis != device.chassis)
      real_counts.insert(device.ports);
  }
  const std::uint32_t halves = is_mostly_split(inventory) ? 2 : 1;
  std::set<std::string> findings;
  for (std::uint32_t self = 0; self < inventory.devices.size(); ++self) {
    Inventory::Device& device = inventory.devices[self];
    if (device.kind != Kind::a_switch) continue;
    const auto* const chip = std::ranges::find(chips, device.ports, &Chip::reported);
    if (chip == chips.end() || real_counts.contains(device.ports)) {
      if (with_aggregation_node.contains(self)) --device.ports;
      continue;
    }
    device.ports = chip->ports * (chip->is_split_ready ? halves : 1);
    if (!device.cables.empty() && device.cables.rbegin()->first > device.ports) device.last_port = chip->reported;
    findings.insert(fmt::format("switches that report {} ports count as having {}: {}", chip->reported, device.ports,
                                device.ports < chip->reported / 2 + 1
                                    ? "they are split-ready, and most cables take a whole port"
                                    : "the rest are internal"));
  }
  inventory.findings.insert(inventory.findings.end(), findings.begin(), findings.end());
}

}  // namespace

void recognise_hardware(Inventory& inventory) {
  const std::set<std::uint32_t> with_aggregation_node = leave_out_others(inventory);
  leave_out_stray_cables(inventory);
  find_chassis(inventory);
  count_ports(inventory, with_aggregation_node);
  join_chips(inventory);
}

}  // namespace fabricheck
