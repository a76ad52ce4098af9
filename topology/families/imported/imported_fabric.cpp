#include "topology/families/imported/imported_fabric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/commonest.hpp"
#include "common/partition.hpp"
#include "common/text.hpp"
#include "topology/families/imported/adapters.hpp"
#include "topology/families/imported/hardware.hpp"
#include "topology/families/imported/names.hpp"

namespace fabricheck {
namespace {

using Kind = Inventory::Kind;

class Importer {
 public:
  explicit Importer(LineReader& reader)
      : reader_(reader), inventory_(read_inventory(reader)), devices_(inventory_.devices) {}

  ImportedFabric make(const std::vector<std::string>& patterns, Count planes) && {
    recognise_hardware(inventory_);
    std::vector<AdapterPort> ports = name_adapters(inventory_);
    if (ports.empty())
      throw bad_input(reader_.name() + ": no host adapter is cabled to a switch; a fabric needs switches");
    imported_.has_chosen_adapters = !patterns.empty();
    if (imported_.has_chosen_adapters) leave_out(take_unmatched(ports, patterns, inventory_));
    add_endpoints(ports);
    add_switches();
    add_cables();
    count_ports_by_role();
    find_rails(ports, planes);
    imported_.findings = std::move(inventory_.findings);
    imported_.notes = std::move(inventory_.notes);
    imported_.no_speeds = std::move(inventory_.no_speeds);
    return std::move(imported_);
  }

 private:
  // The sets of switches that cables join.
  [[nodiscard]] Partition islands() const {
    Partition islands(devices_.size());
    for (const Inventory::Cable& cable : inventory_.cables) {
      const auto& [one, other] = cable.ends;
      if (!cable.is_left_out && is_switch(one.device) && is_switch(other.device))
        islands.join(one.device, other.device);
    }
    return islands;
  }

  [[nodiscard]] bool is_switch(std::uint32_t device) const { return devices_[device].kind == Kind::a_switch; }
  [[nodiscard]] Inventory::Cable& cable_of(const AdapterPort& port) {
    return inventory_.cables[devices_[port.end.device].cables.at(port.end.port)];
  }
  [[nodiscard]] std::uint32_t switch_of(const AdapterPort& port) {
    return cable_of(port).far_from(port.end.device).device;
  }

  // A network that only these adapters use goes with them.
  void leave_out(const std::vector<AdapterPort>& ports) {
    Partition networks = islands();
    std::set<std::uint32_t> unused;
    for (const AdapterPort& port : ports) {
      lost_adapters_.insert(switch_of(port));
      unused.insert(networks.find(switch_of(port)));
      inventory_.leave_out(cable_of(port));
    }
    for (const Inventory::Cable& cable : inventory_.cables) {
      const auto& [one, other] = cable.ends;
      if (!cable.is_left_out && is_switch(one.device) != is_switch(other.device))
        unused.erase(networks.find(is_switch(one.device) ? one.device : other.device));
    }
    for (Inventory::Cable& cable : inventory_.cables) {
      if (!cable.is_left_out && unused.contains(networks.find(cable.ends[0].device))) inventory_.leave_out(cable);
    }
    if (!unused.empty())
      inventory_.findings.push_back(counted(unused.size(), "network that only those adapters use is",
                                            "networks that only those adapters use are") +
                                    " left out too");
  }

  void add_endpoints(const std::vector<AdapterPort>& ports) {
    FabricIdentities& identities = imported_.identities;
    for (const AdapterPort& port : ports) {
      if (identities.servers.empty() || identities.servers.back() != port.server) {
        identities.servers.push_back(port.server);
        imported_.first_endpoints.push_back(narrow(identities.vertices.size()));
      }
      imported_.nameless_adapters += port.is_nameless ? 1U : 0U;
      endpoint_at_[{port.end.device, port.end.port}] = add_vertex({port.name, port.end.guid, port.end.lid, 1});
    }
    imported_.first_endpoints.push_back(narrow(ports.size()));
  }

  VertexId add_vertex(FabricIdentities::Device device) {
    // Any name that is still taken gets a number.
    for (const std::string stem = device.name; !names_.insert(device.name).second;)
      device.name = fmt::format("{}-{}", stem, ++renamed_);
    imported_.identities.vertices.push_back(std::move(device));
    return VertexId{narrow(imported_.identities.vertices.size() - 1)};
  }

  // Tier by tier, and by name within each.
  void add_switches() {
    std::vector<std::uint32_t> order;
    std::vector<std::string> names(devices_.size());
    std::map<std::string, Count> uses;
    std::vector<std::vector<std::uint32_t>> neighbours(devices_.size());
    std::vector<std::uint32_t> endpoints(devices_.size());
    std::uint32_t highest_port = 1;
    for (std::uint32_t self = 0; self < devices_.size(); ++self) {
      const Inventory::Device& device = devices_[self];
      if (device.kind != Kind::a_switch) continue;
      for (const auto& [port, cable] : device.cables) {
        const std::uint32_t other = inventory_.cables[cable].far_from(self).device;
        if (devices_[other].kind == Kind::a_switch) neighbours[self].push_back(other);
        if (devices_[other].kind == Kind::adapter) ++endpoints[self];
        highest_port = std::max(highest_port, port);
      }
      if (device.cables.empty()) {
        imported_.identities.left_out_switches.push_back(device.guid);
        continue;
      }
      // A switch that has lost its adapters and hangs on one other is still a leaf.
      if (endpoints[self] == 0 && lost_adapters_.contains(self) &&
          std::set(neighbours[self].begin(), neighbours[self].end()).size() == 1)
        endpoints[self] = 1;
      order.push_back(self);
      ++uses[names[self] = inventory_.has_final_names ? joined_words(device.id, "_") : switch_name(device.description)];
    }
    for (const std::uint32_t self : order) {
      if (names[self].empty() || uses[names[self]] > 1)
        names[self] += (names[self].empty() ? "" : "-") + joined_words(devices_[self].id, "_");
    }
    roles_ = infer_roles(neighbours, endpoints);
    std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
      return roles_[a] != roles_[b] ? roles_[a] < roles_[b] : natural_less(names[a], names[b]);
    });
    switch_at_.resize(devices_.size());
    std::vector<Count> sizes;
    for (const std::uint32_t self : order) {
      sizes.push_back(devices_[self].ports != 0 ? devices_[self].ports : highest_port);
      switch_at_[self] = add_vertex({names[self], devices_[self].guid, 0, devices_[self].ports,
                                     devices_[self].last_port, devices_[self].port_names});
      imported_.roles.push_back(roles_[self]);
    }
    imported_.commonest_ports = commonest(sizes);
  }

  void add_cables() {
    std::vector<double> speeds;
    std::map<Tier, std::vector<Medium>> media;
    std::set<std::pair<double, double>> latencies;  // each with its speed
    for (const Inventory::Cable& cable : inventory_.cables) {
      if (cable.is_left_out) continue;
      const auto socket = [this](const Inventory::End& end) {
        return Socket{
            devices_[end.device].kind == Kind::adapter ? endpoint_at_[{end.device, end.port}] : switch_at_[end.device],
            end.port};
      };
      const auto role = [this](const Inventory::End& end) -> Role {
        return devices_[end.device].kind == Kind::adapter ? Role::endpoint : roles_[end.device];
      };
      const std::array roles{role(cable.ends[0]), role(cable.ends[1])};
      const auto [low, high] = std::ranges::minmax(roles);
      Tier tier = low == leaf_switch ? leaf_spine_cable : spine_core_cable;
      if (low == high) tier = Tier::local;
      if (low == Role::endpoint) tier = Tier::endpoint;
      if (cable.tier && (*cable.tier)->span == CableSpan::within_group) tier = Tier::local;
      if (cable.tier && (*cable.tier)->span == CableSpan::between_groups) tier = global_cable;
      const CableSpeed& speed = cable.speed;
      imported_.cables.push_back({{socket(cable.ends[0]), socket(cable.ends[1])},
                                  tier,
                                  speed,
                                  cable.line,
                                  cable.medium,
                                  cable.is_internal,
                                  cable.latency});
      if (cable.latency) latencies.emplace(speed.gbps.value_or(0), cable.latency->seconds);
      if (cable.medium) media[tier].push_back(*cable.medium);
      if (speed.gbps) speeds.push_back(*speed.gbps);
    }
    for (const auto& [tier, all] : media) imported_.media[tier] = commonest(all);
    require_few_kinds(reader_.name(), std::set(speeds.begin(), speeds.end()).size(), latencies.size());
  }

  void count_ports_by_role() {
    std::map<Tier, std::vector<double>> speeds;
    std::map<Role, Count> highest;
    const std::uint32_t first_switch = imported_.first_endpoints.back();
    for (const ImportedFabric::Cable& cable : imported_.cables) {
      if (cable.speed.gbps) speeds[cable.tier].push_back(*cable.speed.gbps);
      for (const auto& [vertex, port] : cable.ends) {
        if (index(vertex) < first_switch || imported_.identities.vertices[index(vertex)].ports != 0) continue;
        Count& ports = highest[imported_.roles[index(vertex) - first_switch]];
        ports = std::max<Count>(ports, port);
      }
    }
    std::set<double> usual;
    for (const auto& [tier, all] : speeds) usual.insert(commonest(all));
    imported_.role_ports = highest;
    imported_.tiers_differ_in_speed = usual.size() > 1;
  }

  void require_planes(const std::vector<AdapterPort>& ports, const std::vector<std::uint32_t>& networks,
                      Count planes) const {
    const std::vector<std::uint32_t>& firsts = imported_.first_endpoints;
    for (std::size_t server = 0; server + 1 < firsts.size(); ++server) {
      if (firsts[server + 1] % planes == 0) continue;
      throw bad_key("fabric.planes",
                    fmt::format("{} has {}, which cannot be divided among {}; fabric.adapters can leave some out",
                                in_quotes(imported_.identities.servers[server]),
                                counted(firsts[server + 1] - firsts[server], "adapter"), counted(planes, "plane")));
    }
    std::map<std::uint32_t, std::size_t> first_in_network;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const std::size_t first = first_in_network.try_emplace(networks[i], i).first->second;
      if (first % planes == i % planes) continue;
      throw bad_key(
          "fabric.planes",
          fmt::format("cables join {} and {}, but by their order in their servers they are on planes {} and {}",
                      in_quotes(ports[first].name), in_quotes(ports[i].name), first % planes, i % planes));
    }
  }

  // Networks that no cable joins are rails if a server is on several of them within one plane.
  void find_rails(const std::vector<AdapterPort>& ports, Count planes) {
    Partition networks = islands();
    std::map<std::uint32_t, std::uint32_t> numbers;
    std::vector<std::uint32_t> rails;
    bool spans_rails = false;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      rails.push_back(numbers.try_emplace(networks.find(switch_of(ports[i])), narrow(numbers.size())).first->second);
      spans_rails |= i >= planes && ports[i].server == ports[i - planes].server && rails[i] != rails[i - planes];
    }
    require_planes(ports, rails, planes);
    if (!spans_rails) return;
    imported_.rails = std::move(rails);
    inventory_.findings.push_back(fmt::format(
        "the switches form {} networks that no cable joins; they are taken for isolated rails", numbers.size()));
  }

  const LineReader& reader_;
  Inventory inventory_;
  std::vector<Inventory::Device>& devices_;
  ImportedFabric imported_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, VertexId> endpoint_at_;  // by device and port
  std::vector<VertexId> switch_at_;                                          // by device
  std::vector<Role> roles_;                                                  // by device
  std::set<std::uint32_t> lost_adapters_;  // the switches of those that no pattern matches
  std::set<std::string> names_;
  Count renamed_ = 1;
};

}  // namespace

ImportedFabric read_imported_fabric(LineReader& reader, const std::vector<std::string>& adapters, Count planes) {
  return Importer(reader).make(adapters, planes);
}

}  // namespace fabricheck
