// What a user's file says of a graph, whichever format it has.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "common/line_reader.hpp"
#include "topology/families/clos/kinds.hpp"
#include "topology/families/dragonfly/kinds.hpp"
#include "topology/family.hpp"

namespace fabricheck {

// All that a graph may have.
inline Kinds graph_kinds() {
  return {{tree_roles.begin(), tree_roles.end()},
          {Tier::endpoint, leaf_spine_cable, spine_core_cable, Tier::local, global_cable}};
}

struct GraphFile {
  struct Node {
    std::string name;
    std::size_t line = 0;
    std::optional<Role> role{};
    std::optional<Count> endpoints{}, ports{};               // of a switch
    std::string server{};                                    // these four are an endpoint's
    std::optional<Count> accelerators{}, plane{}, domain{};  // the first is its server's
  };

  struct Edge {
    std::array<std::uint32_t, 2> ends;
    std::size_t line = 0;
    std::optional<Bandwidth> speed{};
    std::optional<Duration> latency{};
    std::array<std::uint32_t, 2> ports{};  // 0 where the file does not tell
    std::optional<Tier> tier{};
    std::optional<Medium> medium{};
  };

  // Finds it, or adds it.
  std::uint32_t node(const std::string& id, std::size_t line) {
    const auto [found, is_new] = numbers.try_emplace(id, narrow(nodes.size()));
    if (is_new) nodes.push_back({id, line});
    return found->second;
  }

  [[nodiscard]] Error error_at(std::size_t line, const std::string& message) const {
    return bad_input(name + ":" + std::to_string(line) + ": " + message);
  }

  std::string name;
  std::vector<Node> nodes{};
  std::vector<Edge> edges{};
  std::unordered_map<std::string, std::uint32_t> numbers{};
  std::optional<ScaleUp> scale_up{};
  std::vector<std::uint32_t> host_ids{};  // of a link list: the number that it gives to each accelerator
  std::vector<std::string> notes{};
};

// Tells the formats apart by their content. A file may have up to 256 MiB.
GraphFile read_graph_file(LineReader& reader);

GraphFile read_graphml(LineReader& reader);

// HPCC's and SimAI's topologies. `head` holds their first two lines, and `words` the one that the reader is at.
GraphFile read_link_list(const std::array<std::vector<std::string>, 2>& head, std::vector<std::string> words,
                         LineReader& reader);

// A speed as an experiment has it, or a bare number of Gb/s.
Bandwidth graph_speed(std::string_view text);

// What the experiment adds to the file, and what `load_graph` then makes of the two.
struct GraphSpec {
  std::string file;
  std::optional<Count> endpoints_per_switch{};
  bool hosts_forward = false;
  std::shared_ptr<const Fabric> graph{};
  std::shared_ptr<const Sizing> sizing{};
};

// Wires the graph, and completes the spec from it. Throws if it is no fabric.
Fabric wire_graph(GraphFile file, FabricSpec& spec, const IsGiven& is_given, LoadedFiles& loaded);

// Completes the spec of a graph from the text of its file.
LoadedFiles load_graph(FabricSpec& spec, LineReader& reader, const IsGiven& is_given);

const Family* graph_family();

}  // namespace fabricheck
