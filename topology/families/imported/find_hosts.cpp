// Tells the hosts of a cable list from its switches. Either may stand first in a row.
#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "topology/families/imported/cable_rows.hpp"
#include "topology/families/imported/host_names.hpp"
#include "topology/port_names.hpp"

namespace fabricheck {
namespace {

// Switches too have ports such as Eth1, IB2 or spine1:1, but they count them from 1.
bool could_be_switch_port(const CableRow::End& end) {
  const std::string port = lower(after_name(end.port, end.device).value_or(end.port));
  if (!names_adapter(port)) return !port.starts_with("ib port");
  const std::size_t number = port.find_first_of("0123456789");
  return (port.substr(0, number) == "eth" || port.substr(0, number) == "ib") && port[number] != '0';
}

std::string without_digits(std::string name) {
  std::erase_if(name, is_digit);
  return name;
}

class HostFinder {
 public:
  HostFinder(const std::vector<CableRow>& rows, const Inventory& inventory) : rows_(rows), inventory_(inventory) {
    for (const CableRow& row : rows) {
      const std::array devices{&devices_[row.ends[0].device], &devices_[row.ends[1].device]};
      for (const std::size_t side : {0U, 1U}) {
        const CableRow::End& end = row.ends.at(side);
        Device& device = *devices.at(side);
        device.ports.insert(port_key(end.port));
        device.neighbours.insert(devices.at(1 - side));
        const bool is_named_as_host =
            names_adapter(end.device) ||
            (!row.server.empty() && (end.device == row.server || after_name(end.device, row.server)));
        device.looks_like_host |= is_named_as_host || has_host_port(end);
        device.is_plainly_host |= is_named_as_host || !could_be_switch_port(end);
        device.has_other_port |= !is_named_as_host && !has_host_port(end);
        if (row.cable.tier == Tier::endpoint) device.across.push_back(devices.at(1 - side));
        if (row.cable.tier && row.cable.tier != Tier::endpoint) device.is_stated_switch = true;
      }
      devices[0]->looks_like_host |= row.cable.tier == Tier::endpoint && is_numbered_endpoint(row.ends[0].device);
    }
  }

  std::set<std::string> find() && {
    for (const CableRow& row : rows_) {
      Device& first = devices_.at(row.ends[0].device);
      if (row.cable.tier == Tier::endpoint && !first.side) settle_sides(first, row);
    }
    std::set<std::string> hosts;
    for (auto& [name, device] : devices_) {
      if (!device.side) device.is_host = device.looks_like_host && !device.is_stated_switch;
      if (!device.is_host) continue;
      hosts.insert(name);
      host_stems_.insert(without_digits(name));
      has_plain_host_ |= device.is_plainly_host;
    }
    for (const CableRow& row : rows_) check(row, !hosts.empty());
    return hosts;
  }

 private:
  struct Device {
    std::set<std::string> ports;
    std::set<const Device*> neighbours;
    std::vector<Device*> across;  // its cables of the tier `endpoint`
    bool is_stated_switch = false, looks_like_host = false, is_host = false;
    bool is_plainly_host = false, has_other_port = false;  // by its name and ports alone
    std::optional<std::size_t> side;
  };

  // The devices that `endpoint` cables join fall into two sides, of which one has the hosts.
  void settle_sides(Device& first, const CableRow& row) const {
    std::array<bool, 2> has_switch{};
    std::array<bool, 2> has_several_cables{};
    std::array<bool, 2> has_host{};
    std::vector<Device*> found{&first};
    first.side = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const Device& device = *found[i];
      const std::size_t side = device.side.value_or(0);
      has_switch.at(side) |= device.is_stated_switch;
      has_several_cables.at(side) |= device.ports.size() > 1;
      has_host.at(side) |= device.looks_like_host;
      for (Device* other : device.across) {
        if (other->side) continue;
        other->side = 1 - side;
        found.push_back(other);
      }
    }
    std::size_t hosts = 0;
    if (has_switch[0] || has_switch[1]) {
      hosts = has_switch[1] ? 0 : 1;
    } else if (has_several_cables[0] != has_several_cables[1]) {
      hosts = has_several_cables[1] ? 0 : 1;
    } else if (has_host[0] != has_host[1]) {
      hosts = has_host[0] ? 0 : 1;
    } else if (has_several_cables[0]) {
      throw inventory_.error_at(row.cable.line,
                                fmt::format("either {} or {} could be the host; give the host's name "
                                            "in a column `server`, or write its port as in mlx5_0",
                                            in_quotes(row.ends[0].device), in_quotes(row.ends[1].device)));
    }
    for (Device* device : found) device->is_host = device->side == hosts && !device->is_stated_switch;
  }

  void check(const CableRow& row, bool has_hosts) const {
    const auto& [from, to] = row.ends;
    const int hosts = int{devices_.at(from.device).is_host} + int{devices_.at(to.device).is_host};
    const auto error = [&](const std::string& message) { return inventory_.error_at(row.cable.line, message); };
    const auto both = [&] {
      return fmt::format("{} and {}", in_quotes(row.ends[0].device), in_quotes(row.ends[1].device));
    };
    if (row.cable.tier == Tier::endpoint && hosts != 1) {
      throw error(
          fmt::format("an endpoint cable joins a host and a switch, but by the other rows {} are both {}; "
                      "correct a name or a tier",
                      both(), hosts == 0 ? "switches" : "hosts"));
    }
    if (row.cable.tier) return;
    const std::string remedy =
        "; give each row a `tier`, which is endpoint for a host's cable and otherwise leaf-spine";
    if (!has_hosts) throw error("no port is written as a host's is, such as mlx5_0 or IB Port 1" + remedy);
    if (hosts == 2) throw error(both() + " both look like hosts" + remedy);
    for (const CableRow::End& end : row.ends) {
      const Device& device = devices_.at(end.device);
      if (device.side || device.is_stated_switch) continue;
      const std::string_view why = why_ambiguous(end.device, device, hosts == 0);
      if (!why.empty())
        throw error(fmt::format("{} {}, and could be a host or a switch{}", in_quotes(end.device), why, remedy));
    }
  }

  // Empty if there is none. No row gives the device's tier.
  [[nodiscard]] std::string_view why_ambiguous(const std::string& name, const Device& device,
                                               bool is_between_switches) const {
    if (device.is_host) {
      const bool is_clear = device.is_plainly_host || (device.ports.size() == 1 && !has_plain_host_);
      return is_clear && !device.has_other_port ? "" : "has a port that is written as a switch's may be";
    }
    if (!is_between_switches) return "";
    if (device.ports.size() == 1) return "has only this cable";
    if (device.neighbours.size() == 1) return "is cabled to only one switch";
    return host_stems_.contains(without_digits(name)) ? "is named like a host but has no port like a host's" : "";
  }

  const std::vector<CableRow>& rows_;
  const Inventory& inventory_;
  std::unordered_map<std::string, Device> devices_;
  std::set<std::string> host_stems_;  // their names without digits
  bool has_plain_host_ = false;
};

}  // namespace

bool has_host_port(const CableRow::End& end) {
  const bool names_device = after_name(end.port, end.device) && !port_number(end.device);
  return names_device || names_adapter(end.port) || lower(end.port).starts_with("ib port");
}

std::set<std::string> find_hosts(const std::vector<CableRow>& rows, const Inventory& inventory) {
  return HostFinder(rows, inventory).find();
}

}  // namespace fabricheck
