// The graph of a fabric: its vertices, its links and their names.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/ids.hpp"
#include "topology/servers.hpp"
#include "topology/switch_model.hpp"

namespace fabricheck {

struct Vertex {
  Role role = Role::endpoint;
  Role model = Role::endpoint;  // whose keys describe it: its role, but leaf or spine in a dragonfly+ group
  std::uint8_t level = 0;       // that of its role
  std::uint32_t group = none;   // of a switch, in the families that have groups
  std::uint32_t ordinal = 0;    // among the vertices of its role and group
};

struct Link {
  LinkId reverse{};
  std::uint32_t port = 0;  // by which it leaves its vertex; from 1
};

// Where an endpoint is plugged in.
struct Attachment {
  VertexId leaf;
  LinkId downlink;
};

// What many links have in common.
struct LinkClass {
  Tier tier = Tier::endpoint;
  Medium medium = Medium::copper;
  Bandwidth speed;     // as sold
  Bandwidth capacity;  // what it carries
  Duration cable_latency;
  Duration switch_latency{};  // of the switch that the link enters, if it enters one
  bool is_built_in = false;   // it joins an accelerator to its own router, so it is no cable and never limits

  [[nodiscard]] Duration latency() const { return {cable_latency.seconds + switch_latency.seconds}; }
};

// What a real fabric calls its parts.
struct FabricIdentities {
  struct Device {
    std::string name;
    std::uint64_t guid = 0;  // these four are 0 where they are not known
    std::uint32_t lid = 0;
    std::uint32_t ports = 0;
    std::uint32_t last_port = 0;            // where ports are numbered beyond their count, as on a split-ready switch
    std::vector<std::string> port_names{};  // from port 1 on; empty if its ports go by their numbers
  };

  std::vector<Device> vertices;  // endpoints and switches
  std::vector<std::string> servers;
  std::vector<std::uint64_t> left_out_switches;  // their GUIDs
  std::vector<std::uint32_t> host_ids{};  // by accelerator: its number in a link list, and in that tool's traffic
};

// What a family says about its fabric that the graph does not show.
struct FabricTraits {
  bool rails = false;           // each leaf is meant for one port number of the servers
  bool isolated_rails = false;  // and only the scale-up links join the rails
  bool is_designed = true;      // wired by a rule; otherwise it was read from a file
  bool may_be_in_pieces = false;
  std::shared_ptr<const FabricIdentities> identities{};  // null if its parts are only numbered
  std::vector<std::uint32_t> rail_of{};                  // by endpoint; empty if the port number is the rail
  Grid grid{};                                           // the coordinates of one plane's switches, if they have any
  bool is_symmetric = false;                             // the graph looks the same from every switch
  bool balances_routes = false;  // it has no rule for static routes, so they are balanced over its links
};

// What a server is called in a fabric that has no names of its own.
std::string numbered_server_name(Count number);

// An immutable multigraph, which its copies share. The vertices are the endpoints, then the switches, then any scale-up
// parts. A cable is two links, and a vertex's links are numbered in port order.
class Fabric {
 public:
  [[nodiscard]] const Kinds& kinds() const { return kinds_; }
  [[nodiscard]] const Servers& servers() const { return servers_; }
  [[nodiscard]] const FabricTraits& traits() const { return traits_; }
  [[nodiscard]] Duration nic_latency() const { return nic_latency_; }

  [[nodiscard]] IdRange<VertexId> endpoints() const { return {0, endpoint_count_}; }
  [[nodiscard]] IdRange<VertexId> switches() const { return {endpoint_count_, network_vertices_}; }
  [[nodiscard]] IdRange<VertexId> network_vertices() const { return {0, network_vertices_}; }
  [[nodiscard]] IdRange<VertexId> vertices() const { return {0, narrow(vertices_.size())}; }
  [[nodiscard]] Vertex vertex(VertexId id) const {
    const PackedVertex& own = vertices_[index(id)];
    return {models_[own.role].role, models_[own.model].role, own.level, own.group, own.ordinal};
  }
  [[nodiscard]] bool is_endpoint(VertexId id) const { return index(id) < endpoint_count_; }

  [[nodiscard]] std::uint32_t group_count() const { return groups_; }  // of all planes; 0 if it has none
  [[nodiscard]] std::uint32_t groups_per_plane() const { return groups_ / planes_; }

  // Port j of an accelerator is on plane j mod n, and so is endpoint j.
  [[nodiscard]] std::uint32_t planes() const { return planes_; }
  [[nodiscard]] std::uint32_t plane_of(EndpointId endpoint) const { return index(endpoint) % planes_; }
  [[nodiscard]] std::uint32_t number_in_plane(EndpointId endpoint) const { return index(endpoint) / planes_; }

  // Planes and isolated rails are networks that no cable joins. This numbers them.
  [[nodiscard]] bool has_separate_networks() const { return planes_ > 1 || traits_.isolated_rails; }
  [[nodiscard]] std::uint32_t network_of(EndpointId endpoint) const {
    return traits_.isolated_rails ? rail_of(endpoint) : plane_of(endpoint);
  }

  // Whether its accelerator passes on the traffic of others.
  [[nodiscard]] bool forwards(EndpointId endpoint) const { return link_class(uplink(endpoint)).is_built_in; }
  [[nodiscard]] bool has_forwarders() const { return std::ranges::any_of(classes_, &LinkClass::is_built_in); }

  // Whether every switch has its place in the tiers of a tree.
  [[nodiscard]] bool is_tree() const;

  // A switch's number among all the switches.
  [[nodiscard]] std::uint32_t switch_index(VertexId id) const { return index(id) - endpoint_count_; }
  [[nodiscard]] const SwitchModel& model_of(VertexId a_switch) const {
    return models_[vertices_[index(a_switch)].model];
  }

  // How many cables it has room for: those that it has, and more at the commonest of their speeds, as an import
  // counts them. Where the empty ports of a part-filled leaf need more numbers than that, they have its first speed.
  [[nodiscard]] Count ports_of(VertexId a_switch) const;
  [[nodiscard]] Count last_port_of(VertexId a_switch) const;

  [[nodiscard]] std::uint32_t rail_of(EndpointId endpoint) const {
    return traits_.rail_of.empty() ? servers_.port_of(endpoint) : traits_.rail_of[index(endpoint)];
  }

  [[nodiscard]] IdRange<LinkId> links() const { return {0, narrow(links_.size())}; }
  [[nodiscard]] IdRange<LinkId> network_links() const { return {0, first_links_[network_vertices_]}; }
  [[nodiscard]] IdRange<LinkId> links(VertexId from) const {
    return {first_links_[index(from)], first_links_[index(from) + 1]};
  }
  [[nodiscard]] VertexId target(LinkId link) const { return targets_[index(link)]; }
  [[nodiscard]] VertexId source(LinkId link) const { return target(reverse(link)); }
  [[nodiscard]] LinkId reverse(LinkId link) const { return links_[index(link)].reverse; }
  [[nodiscard]] std::uint32_t port(LinkId link) const { return links_[index(link)].port; }
  [[nodiscard]] std::span<const LinkClass> link_classes() const { return classes_; }
  [[nodiscard]] const LinkClass& link_class(LinkId link) const {
    const std::uint16_t of_block = class_by_block_[index(link) / links_per_block];
    return classes_[of_block != mixed ? of_block : class_by_link_[index(link)]];
  }

  // Each cable has one link for which this holds: the one that leaves its lower end.
  [[nodiscard]] bool names_cable(LinkId link) const { return link < reverse(link) && !link_class(link).is_built_in; }

  // A switch's ports may have names such as swp1s0. Their numbers then only give their order.
  [[nodiscard]] bool has_named_ports(VertexId id) const;
  [[nodiscard]] std::string port_name(LinkId link) const;

  // Gives `no_link` if that port is empty.
  [[nodiscard]] LinkId link_at(VertexId from, std::uint32_t port) const;

  // An endpoint has exactly one link, and they come first.
  [[nodiscard]] static LinkId uplink(EndpointId endpoint) { return LinkId{index(endpoint)}; }
  [[nodiscard]] LinkId downlink(EndpointId endpoint) const { return attachments_[index(endpoint)].downlink; }
  [[nodiscard]] VertexId switch_of(EndpointId endpoint) const { return attachments_[index(endpoint)].leaf; }

  [[nodiscard]] bool has_scale_up() const { return vertices_.size() > network_vertices_; }
  [[nodiscard]] LinkId scale_up_link(AcceleratorId from) const { return LinkId{network_links().size() + index(from)}; }

  [[nodiscard]] std::string name(ServerId server) const;
  [[nodiscard]] std::string name(VertexId id) const;
  [[nodiscard]] std::string name(LinkId link) const;

 private:
  friend class FabricBuilder;
  explicit Fabric(Servers servers) : servers_(std::move(servers)) {}

  // A vertex with its role and model as indices into `models_`, which halves its size.
  struct PackedVertex {
    std::uint8_t role, model, level;
    std::uint32_t group, ordinal;
  };

  struct Arrays {
    std::vector<PackedVertex> vertices;
    std::vector<std::uint32_t> first_links;  // of each vertex, and then the number of links
    std::vector<VertexId> targets;
    std::vector<Link> links;
    std::vector<Attachment> attachments;  // by endpoint
    std::vector<std::uint16_t> class_by_link, class_by_block;
  };

  std::shared_ptr<const Arrays> arrays_;
  Kinds kinds_;
  Servers servers_;
  FabricTraits traits_;
  Duration nic_latency_;
  std::vector<LinkClass> classes_;
  std::vector<SwitchModel> models_;  // one for each role
  std::uint32_t endpoint_count_ = 0, network_vertices_ = 0, groups_ = 0, planes_ = 1;

  // Views of the arrays, which save routing an indirection.
  std::span<const PackedVertex> vertices_;
  std::span<const std::uint32_t> first_links_;
  std::span<const VertexId> targets_;
  std::span<const Link> links_;
  std::span<const Attachment> attachments_;

  // Most blocks of links have one class, so the table that routes read is small enough to stay in cache.
  static constexpr std::uint32_t links_per_block = 32;
  static constexpr std::uint16_t mixed = 0xffff;
  std::span<const std::uint16_t> class_by_link_, class_by_block_;
};

}  // namespace fabricheck
