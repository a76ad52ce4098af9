// From the nodes and edges of a file to servers, switches and cables.
#include <fmt/format.h>

#include <map>
#include <set>

#include "common/commonest.hpp"
#include "common/partition.hpp"
#include "common/text.hpp"
#include "topology/fabric_builder.hpp"
#include "topology/families/graph/graph_file.hpp"

namespace fabricheck {
namespace {

using GraphNode = GraphFile::Node;

class GraphWiring {
 public:
  GraphWiring(GraphFile file, FabricSpec& spec, const IsGiven& is_given, LoadedFiles& loaded)
      : file_(std::move(file)),
        spec_(spec),
        own_(std::any_cast<const GraphSpec&>(spec.parameters)),
        is_given_(is_given),
        loaded_(loaded) {}

  Fabric wire() && {
    if (file_.nodes.empty()) throw bad_input(file_.name + ": this graph has no nodes");
    settle_roles();
    add_endpoints();
    settle_cables();
    const Servers servers = number_vertices();
    number_ports();
    FabricTraits traits{.is_designed = false};
    find_networks(servers, traits);
    traits.identities = identities();
    traits.balances_routes = std::ranges::any_of(
        order_, [this](std::uint32_t node) { return role_of(node) != Role::endpoint && !role_of(node)->is_in_tree; });
    FabricBuilder builder(spec_, servers, std::move(traits));
    for (const std::uint32_t node : order_) {
      if (role_of(node) != Role::endpoint) builder.add_switch(role_of(node));
    }
    for (const GraphFile::Edge& edge : file_.edges) {
      const auto socket = [&](std::size_t side) { return Socket{vertices_[edge.ends.at(side)], edge.ports.at(side)}; };
      const Tier tier = edge.tier.value_or(Tier::local);
      if (is_inside(edge)) {
        builder.connect_inside(EndpointId{index(socket(0).vertex)}, socket(1));
      } else {
        builder.connect(
            socket(0), socket(1), tier, edge.speed.value_or(spec_.speed(tier)),
            edge.medium && !is_given_("fabric.cables." + key_name(tier)) ? *edge.medium : spec_.cable(tier).medium,
            edge.latency);
      }
    }
    return std::move(builder).finish();
  }

 private:
  [[nodiscard]] Role role_of(std::uint32_t node) const { return file_.nodes[node].role.value_or(Role::router); }

  [[nodiscard]] bool is_inside(const GraphFile::Edge& edge) const {
    return role_of(edge.ends[0]) == Role::endpoint && role_of(edge.ends[1]) == Role::built_in;
  }

  [[nodiscard]] Error error_at(std::uint32_t node, const std::string& message) const {
    return file_.error_at(file_.nodes[node].line, in_quotes(file_.nodes[node].name) + " " + message);
  }

  // A file that lists its endpoints keeps its order. In any other the names give the order.
  void settle_roles() {
    for (std::uint32_t node = 0; node < file_.nodes.size(); ++node) {
      GraphNode& own = file_.nodes[node];
      if (!own.role) own.role = own_.hosts_forward && !own.endpoints ? Role::built_in : Role::router;
      if (own.endpoints > 0U && (own.role == Role::endpoint || own.role == Role::built_in))
        throw error_at(node, "is no switch, so it cannot have `endpoints`");
      lists_endpoints_ |= own.role == Role::endpoint;
      order_.push_back(node);
    }
    if (lists_endpoints_ && (own_.endpoints_per_switch || own_.hosts_forward))
      throw bad_key(own_.hosts_forward ? "fabric.hosts_forward" : "fabric.endpoints_per_switch",
                    "the file lists its own endpoints; leave this key out");
    if (!lists_endpoints_)
      std::ranges::stable_sort(order_, natural_less,
                               [this](std::uint32_t node) -> const std::string& { return file_.nodes[node].name; });
    for (const GraphFile::Edge& edge : file_.edges) {
      const auto has = [&](Role role) {
        return std::ranges::count(edge.ends, role, [this](std::uint32_t end) { return role_of(end); });
      };
      if (edge.ends[0] == edge.ends[1])
        throw file_.error_at(edge.line,
                             "this edge is a loop from " + in_quotes(file_.nodes[edge.ends[0]].name) + " to itself");
      if (has(Role::endpoint) > 0 && has(Role::endpoint) + has(Role::built_in) == 2)
        throw file_.error_at(edge.line, "an endpoint must be cabled to a switch");
    }
  }

  // Each accelerator that forwards gets an endpoint inside it, and each switch those that it is to have.
  void add_endpoints() {
    for (const std::uint32_t node : std::vector(order_)) {
      const GraphNode parent = file_.nodes[node];
      if (parent.role == Role::endpoint) continue;
      const bool forwards = parent.role == Role::built_in;
      const Count count = forwards ? 1 : parent.endpoints.value_or(own_.endpoints_per_switch.value_or(0));
      if (file_.nodes.size() + count > max_graph_endpoints)
        throw bad_key("fabric", "the graph is past the limit of 2^24 nodes and endpoints");
      for (Count i = 0; i < count; ++i) {
        const std::string server = forwards ? parent.name : fmt::format("{}-{}", parent.name, i);
        order_.push_back(narrow(file_.nodes.size()));
        file_.nodes.push_back({.name = server + ".0", .line = parent.line, .role = Role::endpoint, .server = server});
        file_.edges.push_back({{order_.back(), node}, parent.line});
      }
    }
    if (std::ranges::none_of(order_, [this](std::uint32_t node) { return role_of(node) == Role::endpoint; })) {
      throw bad_key("fabric.endpoints_per_switch",
                    "the file does not say where the ranks are; give this key, or hosts_forward: true if its nodes are "
                    "accelerators");
    }
  }

  // The spec's speed becomes the commonest of the accelerators' cables, and its kinds those that the graph has.
  void settle_cables() {
    std::set<Tier> tiers{Tier::endpoint};
    std::vector<Bandwidth> of_ports;
    std::set<Bandwidth> speeds;
    std::set<std::pair<Bandwidth, double>> latencies;
    bool lacks_speed = false;
    bool lacks_latency = false;
    if (spec_.link_speed.bytes_per_second == 0)
      spec_.link_speed = parse_bandwidth(find_key("fabric.link_speed")->default_text);
    for (GraphFile::Edge& edge : file_.edges) {
      if (is_inside(edge)) continue;
      const Role low = std::min(role_of(edge.ends[0]), role_of(edge.ends[1]));
      const Role high = std::max(role_of(edge.ends[0]), role_of(edge.ends[1]));
      if (low == Role::endpoint) edge.tier = Tier::endpoint;
      if (low != Role::endpoint && edge.tier == Tier::endpoint)
        throw file_.error_at(edge.line, "this edge has the tier endpoint, but neither of its ends has that role");
      const bool climbs = low->is_in_tree && high->is_in_tree && low != high;
      const Tier tier =
          edge.tier.value_or(climbs ? Tier(low == leaf_switch ? leaf_spine_cable : spine_core_cable) : Tier::local);
      lacks_speed |= !edge.speed;
      lacks_latency |= !edge.latency;
      const Bandwidth speed = edge.speed.value_or(spec_.speed(tier));
      std::tie(edge.tier, edge.speed) = std::tie(tier, speed);
      tiers.insert(tier);
      speeds.insert(speed);
      latencies.emplace(speed, edge.latency.value_or(Duration()).seconds);
      if (low == Role::endpoint || low == Role::built_in || high == Role::built_in) of_ports.push_back(speed);
    }
    require_few_kinds(file_.name, speeds.size(), latencies.size());
    for (const auto& [key, is_used] :
         {std::pair("fabric.link_speed", lacks_speed), std::pair("fabric.cable_latency", lacks_latency)}) {
      if (is_given_(key) && !is_used)
        throw bad_key(key,
                      "this is for the cables that lack their own, and the file gives each its own; leave this key "
                      "out, or change the file");
    }
    if (!of_ports.empty()) spec_.link_speed = commonest(of_ports);
    Kinds kinds = graph_kinds();
    std::erase_if(kinds.tiers, [&tiers](Tier tier) { return !tiers.contains(tier); });
    std::erase_if(kinds.roles,
                  [this](Role role) { return std::ranges::count(file_.nodes, role, &GraphNode::role) == 0; });
    spec_.found_kinds = kinds;
  }

  // The endpoints come first, server by server.
  Servers number_vertices() {
    std::unordered_map<std::string, std::uint32_t> numbers;
    Count planes = 1;
    for (const std::uint32_t node : order_) {
      GraphNode& own = file_.nodes[node];
      if (own.role != Role::endpoint) continue;
      if (own.server.empty()) own.server = own.name;
      const auto [found, is_new] = numbers.try_emplace(own.server, narrow(servers_.size()));
      (is_new ? servers_.emplace_back() : servers_[found->second]).push_back(node);
      planes = std::max(planes, own.plane.value_or(0) + 1);
    }
    if (is_given_("fabric.planes") && spec_.planes != planes)
      throw bad_key("fabric.planes",
                    fmt::format("a graph's planes are those of its file, which has {}; leave this key out", planes));
    spec_.planes = planes;
    vertices_.resize(file_.nodes.size());
    std::uint32_t next = 0;
    for (const std::vector<std::uint32_t>& server : servers_) {
      for (const std::uint32_t node : server) {
        if (file_.nodes[node].plane.value_or(0) != next % planes)
          throw error_at(node, fmt::format("must be on plane {}, by its place in its server", next % planes));
        vertices_[node] = VertexId{next++};
      }
    }
    for (const std::uint32_t node : order_) {
      if (role_of(node) != Role::endpoint) vertices_[node] = VertexId{next++};
    }
    return group_servers();
  }

  Servers group_servers() {
    std::vector<std::uint32_t> firsts{0};
    std::vector<std::uint32_t> of_domains;
    std::optional<Count> domain;
    ServerShape largest{0, 0};
    for (const std::vector<std::uint32_t>& server : servers_) {
      const GraphNode& first = file_.nodes[server[0]];
      const ServerShape own{first.accelerators.value_or(ceil_div(server.size(), spec_.planes)), server.size()};
      if (own.ports > own.accelerators ? own.ports % (own.accelerators * spec_.planes) != 0 : spec_.planes > 1)
        throw error_at(server[0],
                       "is in a server whose endpoints cannot be divided equally among its accelerators and planes");
      if (own.ports * largest.accelerators != largest.ports * own.accelerators || own.ports > 1024 * own.accelerators)
        throw error_at(server[0],
                       "is in a server with another number of ports for each accelerator than those before it, or with "
                       "over 1,024");
      if (firsts.back() + own.accelerators > max_graph_endpoints)
        throw error_at(server[0], "is past the limit of 2^24 accelerators");
      if (own.ports > largest.ports) largest = own;
      if (!first.domain || std::exchange(domain, first.domain) != first.domain) of_domains.push_back(firsts.back());
      firsts.push_back(narrow(firsts.back() + own.accelerators));
    }
    of_domains.push_back(firsts.back());
    spec_.server = largest;
    if (file_.scale_up && !is_given_("fabric.scale_up")) {
      spec_.scale_up = file_.scale_up;
      append(loaded_.defaults,
             {{"fabric.scale_up.bandwidth", fmt::format("{}GB/s", file_.scale_up->bandwidth.bytes_per_second / 1e9)},
              {"fabric.scale_up.latency", fmt::format("{}s", file_.scale_up->latency.seconds)}});
    }
    if (!spec_.scale_up) return {Grouping(firsts), Grouping(firsts), largest};
    if (!spec_.scale_up->domain) {
      if (of_domains.size() < firsts.size()) spec_.scale_up->domain = of_domains[1];
      return {Grouping(firsts), Grouping(of_domains), largest};
    }
    for (Count first = 0; first < firsts.back(); first += spec_.domain_size()) {
      if (!std::ranges::binary_search(firsts, first))
        throw bad_key("fabric.scale_up.domain", fmt::format("a domain of {} is no whole number of this graph's servers",
                                                            counted(spec_.domain_size(), "accelerator")));
    }
    return {Grouping(firsts), {firsts.back(), spec_.domain_size()}, largest};
  }

  // Ports that the file does not give follow those that it does: a switch's endpoints first, an accelerator's own last.
  void number_ports() {
    last_ports_.resize(file_.nodes.size());
    std::vector<std::uint32_t> cables(file_.nodes.size());
    std::set<std::pair<std::uint32_t, std::uint32_t>> taken;
    std::ranges::stable_sort(file_.edges, {}, [this](const GraphFile::Edge& edge) {
      return is_inside(edge) ? 2 : (edge.tier == Tier::endpoint ? 0 : 1);
    });
    for (const bool is_numbered : {true, false}) {
      for (GraphFile::Edge& edge : file_.edges) {
        for (const std::size_t side : {0U, 1U}) {
          const std::uint32_t node = edge.ends.at(side);
          std::uint32_t& port = edge.ports.at(side);
          if (is_numbered != (port > 0)) continue;
          if (is_numbered && !taken.emplace(node, port).second)
            throw file_.error_at(
                edge.line, fmt::format("port {} of {} has a cable already", port, in_quotes(file_.nodes[node].name)));
          if (!is_numbered) port = last_ports_[node] + 1;
          last_ports_[node] = std::max(last_ports_[node], port);
          ++cables[node];
        }
      }
    }
    for (const std::uint32_t node : order_) {
      if (cables[node] == 0) throw error_at(node, "has no cable");
      if (role_of(node) == Role::endpoint && cables[node] > 1)
        throw error_at(
            node,
            "has several cables, but an endpoint is one port; give each port a node, and all of them one `server`");
    }
  }

  // The graph may be in pieces only as planes or rails are: port j of every server in the same one.
  void find_networks(const Servers& servers, FabricTraits& traits) const {
    Partition pieces(file_.nodes.size());
    for (const GraphFile::Edge& edge : file_.edges) pieces.join(edge.ends[0], edge.ends[1]);
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (const std::uint32_t node : servers_[0]) numbers.try_emplace(pieces.find(node), narrow(numbers.size()));
    for (const std::vector<std::uint32_t>& server : servers_) {
      for (std::size_t port = 0; port < server.size(); ++port) {
        const std::uint32_t first = servers_[0][port % servers_[0].size()];
        if (pieces.find(server[port]) != pieces.find(first)) {
          throw file_.error_at(
              file_.nodes[server[port]].line,
              fmt::format("no path joins {} and {}, so their ranks cannot meet", in_quotes(file_.nodes[first].server),
                          in_quotes(file_.nodes[server[port]].server)));
        }
        traits.rail_of.push_back(numbers.at(pieces.find(first)));
      }
    }
    traits.isolated_rails = numbers.size() > servers.stripes();
    if (!traits.isolated_rails) traits.rail_of.clear();
  }

  // Names lose their blanks, since paths are written with blanks between their links.
  [[nodiscard]] std::shared_ptr<const FabricIdentities> identities() const {
    const auto plain = [](const std::string& name) { return replace_all(printable(name), " ", "_"); };
    FabricIdentities all{.vertices = std::vector<FabricIdentities::Device>(file_.nodes.size()),
                         .host_ids = file_.host_ids};
    std::set<std::string> taken;
    for (const std::uint32_t node : order_) {
      const Role role = role_of(node);
      const bool has_model = role != Role::endpoint && role != Role::built_in &&
                             (is_given_("fabric.switch.ports") ||
                              (role->is_in_tree && is_given_(fmt::format("fabric.{}.ports", name_of(role)))));
      const Count ports = has_model ? spec_.switch_of(role).ports : file_.nodes[node].ports.value_or(last_ports_[node]);
      if (ports < last_ports_[node])
        throw error_at(node, fmt::format("uses {}, but has only {}", counted(last_ports_[node], "port"), ports));
      const std::string& name =
          (all.vertices[index(vertices_[node])] = {.name = plain(file_.nodes[node].name), .ports = narrow(ports)}).name;
      if (!taken.insert(name).second)
        throw error_at(node, "would have the name of another node or endpoint; rename one");
    }
    for (const std::vector<std::uint32_t>& server : servers_)
      all.servers.push_back(plain(file_.nodes[server[0]].server));
    return std::make_shared<const FabricIdentities>(std::move(all));
  }

  GraphFile file_;
  FabricSpec& spec_;
  const GraphSpec& own_;
  const IsGiven& is_given_;
  LoadedFiles& loaded_;
  bool lists_endpoints_ = false;
  std::vector<std::uint32_t> order_;                 // of the nodes
  std::vector<std::vector<std::uint32_t>> servers_;  // the nodes of each one's endpoints
  std::vector<VertexId> vertices_;                   // by node
  std::vector<std::uint32_t> last_ports_;            // by node
};

}  // namespace

Fabric wire_graph(GraphFile file, FabricSpec& spec, const IsGiven& is_given, LoadedFiles& loaded) {
  return GraphWiring(std::move(file), spec, is_given, loaded).wire();
}

}  // namespace fabricheck
