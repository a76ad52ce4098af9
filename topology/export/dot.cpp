// A drawing for Graphviz, with a row for each tier with the endpoints at the bottom, and a box round each group.
#include <fmt/format.h>

#include "common/text.hpp"
#include "topology/export/exports.hpp"

namespace fabricheck {
namespace {

std::string dot_name(const Fabric& fabric, VertexId vertex) {
  const std::string name =
      replace_all(printable(fabric.name(vertex)), "&", "&amp;");  // Graphviz reads entities in labels
  return '"' + replace_all(replace_all(name, "\\", "\\\\"), "\"", "\\\"") + '"';
}

void write_tier(const Fabric& fabric, Role role, std::string_view style, OutputFile& file) {
  std::string names;
  for (const VertexId vertex : fabric.network_vertices()) {
    if (fabric.vertex(vertex).role == role) names += "    " + dot_name(fabric, vertex) + ";\n";
  }
  if (!names.empty()) file.write(fmt::format("  {{\n    rank=same;\n    node [{}];\n{}  }}\n", style, names));
}

void write_groups(const Fabric& fabric, OutputFile& file) {
  std::vector<std::string> names(fabric.group_count());
  for (const VertexId vertex : fabric.switches()) {
    if (const std::uint32_t group = fabric.vertex(vertex).group; group != none)
      names[group] += "    " + dot_name(fabric, vertex) + ";\n";
  }
  for (std::size_t group = 0; group < names.size(); ++group) {
    file.write(fmt::format("  subgraph cluster_g{0} {{\n    label=\"group {0}\";\n{1}  }}\n", group, names[group]));
  }
}

}  // namespace

void write_dot(const Network& network, OutputFile& file) {
  const Fabric& fabric = network.fabric;
  file.write(R"(graph fabric {
  rankdir=BT;
  ranksep=1.5;
  outputorder=edgesfirst;
  node [shape=box, style=filled, fillcolor="#cfe3f2", fontname="Helvetica"];
  edge [color="#777777"];
)");
  // Straight lines are quicker to draw, but a group's cables within a row would all lie on one.
  if (fabric.group_count() == 0) file.write("  splines=line;\n");
  write_tier(fabric, Role::endpoint, R"(shape=ellipse, fillcolor="#f2f2f2", fontsize=10)", file);
  constexpr std::array colours{"#cfe3f2", "#fbe0b3", "#bfe6d9"};  // by level
  for (const Role role : fabric.kinds().roles) {
    if (role->is_in_tree)
      write_tier(fabric, role, fmt::format(R"(fillcolor="{}")", colours.at((role->level - 1U) % colours.size())), file);
  }
  write_groups(fabric, file);

  const auto has_endpoints = [&fabric](VertexId vertex) {
    return fabric.is_endpoint(fabric.target(fabric.links(vertex)[0]));
  };
  for (const LinkId link : fabric.network_links()) {
    if (!fabric.names_cable(link)) continue;
    const VertexId from = fabric.source(link);
    const VertexId to = fabric.target(link);
    const CableSpan span = fabric.link_class(link).tier->span;
    // A cable between equals must not lift one above the other. It arches over their row.
    const bool is_level = span == CableSpan::between_groups ||
                          (span == CableSpan::within_group && has_endpoints(from) == has_endpoints(to));
    const std::string_view colour = span == CableSpan::between_groups ? R"(, color="#d55e00")" : "";
    const std::string style = is_level ? fmt::format(" [constraint=false, tailport=n, headport=n{}]", colour) : "";
    file.write(fmt::format("  {} -- {}{};\n", dot_name(fabric, from), dot_name(fabric, to), style));
  }
  file.write("}\n");
}

}  // namespace fabricheck
