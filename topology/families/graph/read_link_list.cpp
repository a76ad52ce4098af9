// The topologies of HPCC and SimAI. Their nodes are numbers, and all that are not listed as switches are hosts.
//
//   HPCC:   nodes switches links
//   SimAI:  nodes GPUs-per-server NVSwitches other-switches links GPU-type
//
// The second line lists the switches, NVSwitches first, and each further one is `node node speed latency error-rate`.
#include <fmt/format.h>

#include <map>

#include "common/cells.hpp"
#include "common/text.hpp"
#include "topology/families/graph/graph_file.hpp"

namespace fabricheck {
namespace {

class LinkList {
 public:
  LinkList(const std::array<std::vector<std::string>, 2>& head, const std::string& name) : file_{name} {
    const std::vector<std::string>& counts = head[0];
    const bool is_simai = counts.size() == 6;
    if (!is_simai && counts.size() != 3)
      throw bad_input("a link list begins with HPCC's three counts, or SimAI's five and a GPU");
    if (parse_count(counts[0]) > max_graph_endpoints) throw bad_input("the nodes are past the limit of 2^24");
    kinds_.resize(parse_count(counts[0]), Kind::host);
    const Count scale_up_switches = is_simai ? parse_count(counts[2]) : 0;
    const Count switches = scale_up_switches + parse_count(counts[is_simai ? 3 : 1]);
    links = parse_count(counts[is_simai ? 4 : 2]);
    if (head[1].size() != switches)
      throw bad_input(fmt::format("it counts {}, but the next line lists {}", counted(switches, "switch", "switches"),
                                  head[1].size()));
    for (std::size_t i = 0; i < switches; ++i) {
      if (std::exchange(kinds_[node_at(head[1][i])], i < scale_up_switches ? Kind::scale_up : Kind::a_switch) !=
          Kind::host)
        throw bad_input(fmt::format("the next line lists switch {} twice", head[1][i]));
    }
  }

  void add(const std::vector<std::string>& words, std::size_t line) {
    if (words.size() != 5) throw bad_input("a link has two nodes, a speed, a latency and an error rate");
    if (parse_number(words[4]) != 0) throw bad_input("no link loses packets here, so the error rate must be 0");
    std::array ends{node_at(words[0]), node_at(words[1])};
    if (kinds_[ends[1]] == Kind::host) std::swap(ends[0], ends[1]);
    const GraphFile::Edge edge{ends, line, parse_bandwidth(words[2]), parse_duration(words[3])};
    if (kinds_[ends[1]] == Kind::host)
      throw bad_input("this link joins two hosts, and a link list's hosts do not forward");
    if (kinds_[ends[0]] == Kind::host) {
      Host& host = hosts_[ends[0]];
      kinds_[ends[1]] == Kind::scale_up ? add_scale_up(host, edge) : host.links.push_back(edge);
    } else if (kinds_[ends[0]] == Kind::scale_up || kinds_[ends[1]] == Kind::scale_up) {
      throw bad_input("an NVSwitch may only be joined to GPUs");
    } else {
      between_switches_.push_back(edge);
    }
  }

  // A host is an accelerator, and those on one NVSwitch are a server.
  GraphFile finish() && {
    std::map<std::uint32_t, std::vector<std::uint32_t>> servers;  // by NVSwitch
    for (const auto& [id, host] : hosts_)
      servers[host.scale_up_switch == none ? id : host.scale_up_switch].push_back(id);
    for (std::uint32_t id = 0; id < kinds_.size(); ++id) {
      if (kinds_[id] != Kind::host) continue;
      const Host& host = hosts_[id];
      if (host.links.empty()) throw file_.error_at(1, fmt::format("host {} has no link to a switch", id));
      const std::vector<std::uint32_t>& server = servers.at(host.scale_up_switch == none ? id : host.scale_up_switch);
      const Host& first = hosts_.begin()->second;
      if (server.back() - server.front() + 1 != server.size() || host.scale_up_speed != first.scale_up_speed) {
        throw file_.error_at(host.links[0].line, fmt::format("the GPUs on one NVSwitch must have consecutive numbers, "
                                                             "and all GPUs equally fast links to them; GPU {} does not",
                                                             id));
      }
      const std::string name = numbered_server_name(server.front());
      for (std::size_t port = 0; port < host.links.size(); ++port) {
        GraphFile::Edge edge = host.links[port];
        edge.ends[0] =
            file_.node(fmt::format("{}.{}", name, (id - server.front()) * host.links.size() + port), edge.line);
        GraphFile::Node& endpoint = file_.nodes[edge.ends[0]];
        endpoint = {.name = endpoint.name,
                    .line = edge.line,
                    .role = Role::endpoint,
                    .server = name,
                    .accelerators = server.size()};
        file_.edges.push_back(edge);
      }
      file_.host_ids.push_back(id);
      if (host.scale_up_switch != none) file_.scale_up = {host.scale_up_speed, {2 * scale_up_latency_}};
    }
    const auto switch_at = [this](std::uint32_t id) { return file_.node(fmt::format("switch{}", id), 2); };
    for (std::uint32_t id = 0; id < kinds_.size(); ++id) {
      if (kinds_[id] == Kind::a_switch) file_.nodes[switch_at(id)].role = Role::router;
    }
    for (GraphFile::Edge& edge : file_.edges) edge.ends[1] = switch_at(edge.ends[1]);
    for (GraphFile::Edge& edge : between_switches_) {
      edge.ends = {switch_at(edge.ends[0]), switch_at(edge.ends[1])};
      file_.edges.push_back(edge);
    }
    return std::move(file_);
  }

  Count links = 0;

 private:
  enum class Kind : std::uint8_t { host, a_switch, scale_up };

  struct Host {
    std::vector<GraphFile::Edge> links;
    std::uint32_t scale_up_switch = none;  // its first
    Bandwidth scale_up_speed;              // of its links to all of them
  };

  [[nodiscard]] std::uint32_t node_at(const std::string& word) const {
    const Count id = parse_count(word);
    if (id >= kinds_.size())
      throw bad_input(fmt::format("there is no node {} among {}", id, counted(kinds_.size(), "node")));
    return narrow(id);
  }

  void add_scale_up(Host& host, const GraphFile::Edge& edge) {
    host.scale_up_switch = std::min(host.scale_up_switch, edge.ends[1]);
    host.scale_up_speed.bytes_per_second += edge.speed.value_or(Bandwidth()).bytes_per_second;
    scale_up_latency_ = std::max(scale_up_latency_, edge.latency.value_or(Duration()).seconds);
  }

  GraphFile file_;
  std::vector<Kind> kinds_;  // by node
  std::map<std::uint32_t, Host> hosts_;
  std::vector<GraphFile::Edge> between_switches_;
  double scale_up_latency_ = 0;
};

}  // namespace

GraphFile read_link_list(const std::array<std::vector<std::string>, 2>& head, std::vector<std::string> words,
                         LineReader& reader) {
  LinkList list = at_place([&] { return reader.place(1); }, [&] { return LinkList(head, reader.name()); });
  Count links = 0;
  // HPCC's own samples end with a few lines of explanation.
  for (bool has_more = true; has_more && (links < list.links || is_digit(words[0][0]));
       has_more = next_words(reader, words)) {
    join_units(words, 2);
    at_place([&] { return reader.place(); }, [&] { list.add(words, reader.line_number()); });
    ++links;
  }
  if (links != list.links) {
    throw bad_input(fmt::format("{}: the first line counts {}, but the file has {}", reader.place(),
                                counted(list.links, "link"), format_count(links)));
  }
  return std::move(list).finish();
}

}  // namespace fabricheck
