// GraphML, as our export, NetworkX and igraph write it. An attribute is known by its `attr.name`.
#include <map>
#include <set>

#include "common/cells.hpp"
#include "common/config/key_reader.hpp"
#include "common/xml_file.hpp"
#include "topology/families/graph/graph_file.hpp"

namespace fabricheck {
namespace {

using Attributes = std::map<std::string, std::string>;

template <class Value>
Value one_named(const std::string& text, const std::vector<Value>& values) {
  std::vector<std::string> names;
  for (const Value value : values) names.emplace_back(name_of(value));
  return values[match_choice(text, names)];
}

Count count_within(const std::string& text, Count least) {
  const Count count = parse_count(text);
  if (count < least || count > max_radix)
    throw bad_input(fmt::format("{} is not from {} to 2^24", in_quotes(text), least));
  return count;
}

class GraphmlReader {
 public:
  explicit GraphmlReader(LineReader& reader) : xml_(reader), file_{reader.name()} {}

  GraphFile read() && {
    const pugi::xml_node top = xml_.top();
    const pugi::xml_node graph = top.child("graph");
    if (std::string_view(top.name()) != "graphml" || graph.empty() || !graph.next_sibling("graph").empty())
      throw file_.error_at(xml_.line_of(top), "a GraphML file has <graphml> at its top, with one <graph> in it");
    is_directed_ = std::string_view(graph.attribute("edgedefault").value()) == "directed";
    for (const pugi::xml_node key : top.children("key")) add_key(key);
    const auto for_each = [&](const char* name, void (GraphmlReader::*add)(pugi::xml_node)) {
      for (const pugi::xml_node element : graph.children(name))
        at_place([&] { return fmt::format("{}:{}", file_.name, xml_.line_of(element)); },
                 [&] { (this->*add)(element); });
    };
    for_each("node", &GraphmlReader::add_node);
    for_each("edge", &GraphmlReader::add_edge);
    if (const pugi::xml_node other = graph.child("hyperedge"))
      throw file_.error_at(xml_.line_of(other), "a cable has two ends, so there can be no <hyperedge>");
    if (!ignored_.empty()) {
      file_.notes.push_back(fmt::format("{}: these attributes are ignored: {}. A cable's speed is `speed_gbps`",
                                        file_.name, join({ignored_.begin(), ignored_.end()}, ", ")));
    }
    return std::move(file_);
  }

 private:
  void add_key(pugi::xml_node key) {
    const std::string id = key.attribute("id").value();
    const std::string& name = names_[id] = key.attribute("attr.name").as_string(id.c_str());
    const std::string owner = key.attribute("for").as_string("all");
    for (const char* kind : {"node", "edge"}) {
      if (!key.child("default").empty() && (owner == kind || owner == "all"))
        defaults_[kind][name] = trim(key.child_value("default"));
    }
  }

  Attributes attributes_of(pugi::xml_node element) {
    if (!element.child("graph").empty()) throw bad_input("a graph inside another is not read; flatten it");
    Attributes all;
    for (const pugi::xml_node data : element.children("data")) {
      const auto name = names_.find(data.attribute("key").value());
      if (name == names_.end()) throw bad_input("no <key> has the id " + in_quotes(data.attribute("key").value()));
      if (!all.emplace(name->second, trim(data.child_value())).second)
        throw bad_input(in_quotes(name->second) + " is given twice");
    }
    all.insert(defaults_[element.name()].begin(), defaults_[element.name()].end());
    std::erase_if(all,
                  [](const auto& attribute) { return attribute.second.empty() || lower(attribute.second) == "nan"; });
    return all;
  }

  void ignore(const std::string& name) {
    constexpr std::size_t most_named = 16;
    if (ignored_.size() < most_named) ignored_.insert(in_quotes(name));
  }

  void add_node(pugi::xml_node element) {
    const std::string id = element.attribute("id").value();
    if (id.empty() || file_.numbers.contains(id)) throw bad_input("each <node> needs an id of its own");
    GraphFile::Node& node = file_.nodes[file_.node(id, xml_.line_of(element))];
    std::vector<Role> roles = graph_kinds().roles;
    roles.insert(roles.begin(), {Role::router, Role::endpoint, Role::built_in});
    for (const auto& [name, text] : attributes_of(element)) {
      if (name == "role") {
        node.role = one_named(text, roles);
      } else if (name == "server") {
        node.server = text;
      } else if (name == "endpoints" || name == "plane" || name == "domain") {
        (name == "endpoints" ? node.endpoints : (name == "plane" ? node.plane : node.domain)) = count_within(text, 0);
      } else if (name == "ports" || name == "accelerators") {
        (name == "ports" ? node.ports : node.accelerators) = count_within(text, 1);
      } else {
        ignore(name);
      }
    }
  }

  [[nodiscard]] std::uint32_t end_of(pugi::xml_node edge, const char* which) const {
    const auto found = file_.numbers.find(edge.attribute(which).value());
    if (found == file_.numbers.end())
      throw bad_input(fmt::format("its {} {} is no <node>", which, in_quotes(edge.attribute(which).value())));
    return found->second;
  }

  void add_edge(pugi::xml_node element) {
    if (element.attribute("directed").as_bool(is_directed_))
      throw bad_input(
          "this edge is directed, but a cable runs both ways; make the graph undirected, with an edge for each cable");
    GraphFile::Edge edge{{end_of(element, "source"), end_of(element, "target")}, xml_.line_of(element)};
    const Attributes attributes = attributes_of(element);
    if (attributes.contains("from") && attributes.at("from") == file_.nodes[edge.ends[1]].name)
      std::swap(edge.ends[0], edge.ends[1]);
    static const std::vector<Tier> tiers = graph_kinds().tiers;
    for (const auto& [name, text] : attributes) {
      if (name == "speed_gbps" || name == "speed") {
        if (std::exchange(edge.speed, graph_speed(text))) throw bad_input("this edge has two speeds");
      } else if (const std::optional<std::string> unit = latency_unit_in(name)) {
        if (std::exchange(edge.latency, latency_in_cell(text, *unit))) throw bad_input("this edge has two latencies");
      } else if (name == "from_port" || name == "to_port") {
        edge.ports.at(name == "from_port" ? 0 : 1) = narrow(count_within(text, 1));
      } else if (name == "tier") {
        edge.tier = one_named(text, tiers);
      } else if (name == "medium") {
        edge.medium = one_named(text, std::vector{Medium::copper, Medium::pluggable, Medium::aoc});
      } else if (name != "from" && name != "to" && name != "id") {
        ignore(name);
      }
    }
    file_.edges.push_back(edge);
  }

  XmlFile xml_;
  GraphFile file_;
  bool is_directed_ = false;
  Attributes names_;                            // by the key's id
  std::map<std::string, Attributes> defaults_;  // of nodes, and of edges
  std::set<std::string> ignored_;
};

}  // namespace

GraphFile read_graphml(LineReader& reader) { return GraphmlReader(reader).read(); }

}  // namespace fabricheck
