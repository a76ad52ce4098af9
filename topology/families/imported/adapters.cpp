#include "topology/families/imported/adapters.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/text.hpp"
#include "topology/families/imported/names.hpp"

namespace fabricheck {
namespace {

using Device = Inventory::Device;

// With --node-name-map, ibnetdiscover prints an adapter's mapped name on its switch's port line, and its own
// description in its record. The map is followed for the hosts whose descriptions do not tell their adapters apart.
void apply_name_map(Inventory& inventory) {
  std::vector<Device*> mapped;
  std::map<std::string, Count> descriptions;
  std::map<std::string, Count> mapped_names;
  for (Device& device : inventory.devices) {
    if (device.kind != Inventory::Kind::adapter || device.cables.empty()) continue;
    ++descriptions[device.description];
    ++mapped_names[device.mapped_name];
    if (!is_generic(device.mapped_name) && trim(device.mapped_name) != trim(device.description))
      mapped.push_back(&device);
  }
  if (mapped.empty()) return;
  const auto is_one_word = [](const std::string& text) { return split_words(text).size() == 1; };
  const auto host_in = [](const std::string& text) { return std::string(trim(text).substr(0, trim(text).find(' '))); };
  std::set<std::string> unclear_hosts;  // by either name
  for (const Device* device : mapped) {
    if (is_generic(device->description) || descriptions[device->description] > 1 ||
        (is_one_word(device->description) && !is_one_word(device->mapped_name)))
      unclear_hosts.insert({host_in(device->description), host_in(device->mapped_name)});
  }
  const std::string found = fmt::format(
      "the switches' port lines have other names for {}, as from a node-name map, such as {} for {}; ",
      counted(mapped.size(), "adapter"), in_quotes(mapped[0]->mapped_name), in_quotes(mapped[0]->description));
  const std::size_t clear = std::erase_if(mapped, [&](const Device* device) {
    return !unclear_hosts.contains(host_in(device->description)) &&
           !unclear_hosts.contains(host_in(device->mapped_name));
  });
  inventory.findings.push_back(
      found + (mapped.empty() ? "the adapters' own are used, since they tell the hosts"
                              : "those names are used" + (clear == 0 ? ""
                                                                     : " for " + counted(mapped.size(), "adapter") +
                                                                           " whose own do not tell the host")));
  for (Device* device : mapped) {
    const bool names_only_host = is_one_word(device->mapped_name) && mapped_names[device->mapped_name] > 1;
    device->description = device->mapped_name + (names_only_host ? " " + device->id : "");
  }
}

AdapterPort name_port(const Inventory& inventory, const Inventory::End& end) {
  const Device& device = inventory.devices[end.device];
  const std::string id = joined_words(device.id, "_");
  if (inventory.has_final_names) return {device.server, id, end};
  if (is_generic(device.description)) return {id, id, end};
  return {server_name(device.description), endpoint_name(device.description), end};
}

std::string_view without_first_word(std::string_view description) {
  description = trim(description);
  return trim(description.substr(std::min(description.find_first_of(" \t"), description.size())));
}

bool matches(const AdapterPort& port, const Device& device, const std::string& pattern) {
  const std::string own(without_first_word(device.description));
  const std::array names{name_in_server(port.name, port.server), own, port.name, device.description};
  return std::any_of(names.begin(), names.end(), [&pattern](const std::string& name) {
    return !name.empty() && fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

// Gives a list such as "mlx5_2 (4), mlx5_3 (4)".
std::string tally(const std::vector<AdapterPort>& ports) {
  constexpr std::size_t max_listed = 12;
  std::map<std::string, Count, decltype(&natural_less)> counts(natural_less);
  for (const AdapterPort& port : ports)
    ++counts[port.name == port.server ? "unnamed" : name_in_server(port.name, port.server)];
  std::vector<std::string> parts;
  for (const auto& [name, count] : counts) {
    if (parts.size() < max_listed) parts.push_back(fmt::format("{} ({})", name, format_count(count)));
  }
  return join(parts, ", ") + (counts.size() > max_listed ? " and others" : "");
}

}  // namespace

std::string name_in_server(const std::string& name, const std::string& server) {
  return name.size() > server.size() ? name.substr(server.size() + 1) : name;
}

std::vector<AdapterPort> name_adapters(Inventory& inventory) {
  apply_name_map(inventory);
  std::vector<AdapterPort> ports;
  for (const Inventory::Cable& cable : inventory.cables) {
    for (const Inventory::End& end : cable.ends) {
      if (!cable.is_left_out && inventory.devices[end.device].kind == Inventory::Kind::adapter)
        ports.push_back(name_port(inventory, end));
    }
  }

  // The ports of one adapter differ in number. The same name with the same number is another machine.
  std::map<std::string, std::multiset<std::uint32_t>> numbers;
  for (const AdapterPort& port : ports) numbers[port.name].insert(port.end.port);
  Count nameless = 0;
  for (AdapterPort& port : ports) {
    const std::multiset<std::uint32_t>& same_name = numbers[port.name];
    const Device& device = inventory.devices[port.end.device];
    const bool is_repeated = same_name.count(port.end.port) > 1;
    port.is_nameless = is_repeated || (!inventory.has_final_names && is_generic(device.description));
    nameless += port.is_nameless ? 1U : 0U;
    if (is_repeated) port.name = port.server += "-" + joined_words(device.id, "_");
    if (*same_name.begin() != *same_name.rbegin())
      port.name += fmt::format("{}p{}", port.name == port.server ? "." : "-", port.end.port);
  }
  if (nameless > 0) {
    inventory.findings.push_back(counted(nameless, "adapter has", "adapters have") +
                                 " a generic or repeated description; each counts as a server of its own");
  }
  std::stable_sort(ports.begin(), ports.end(), [](const AdapterPort& a, const AdapterPort& b) {
    return a.server != b.server ? natural_less(a.server, b.server) : natural_less(a.name, b.name);
  });
  return ports;
}

std::vector<AdapterPort> take_unmatched(std::vector<AdapterPort>& ports, const std::vector<std::string>& patterns,
                                        Inventory& inventory) {
  std::vector<AdapterPort> unmatched;
  std::set<std::string> idle(patterns.begin(), patterns.end());
  for (AdapterPort& port : std::exchange(ports, {})) {
    bool is_matched = false;
    for (const std::string& pattern : patterns) {
      if (!matches(port, inventory.devices[port.end.device], pattern)) continue;
      is_matched = true;
      idle.erase(pattern);
    }
    (is_matched ? ports : unmatched).push_back(std::move(port));
  }
  if (ports.empty()) throw bad_key("fabric.adapters", "no adapter matches; the fabric has " + tally(unmatched));
  if (!idle.empty()) {
    unmatched.insert(unmatched.end(), ports.begin(), ports.end());
    throw bad_key("fabric.adapters", fmt::format("no adapter matches {}; correct or remove it; the fabric has {}",
                                                 in_quotes(*idle.begin()), tally(unmatched)));
  }
  if (!unmatched.empty()) {
    inventory.findings.push_back(
        fmt::format("fabric.adapters leaves out {}: {}", counted(unmatched.size(), "adapter"), tally(unmatched)));
  }
  return unmatched;
}

}  // namespace fabricheck
