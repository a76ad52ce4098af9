// A drawing for Graphviz. Its own layouts make a ribbon of a fabric, so every vertex is given its place: a tree has a
// row for each tier, a flat torus is a grid, and any other fabric has its switches on a circle, with the endpoints
// outside.
#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>

#include "common/commonest.hpp"
#include "common/text.hpp"
#include "topology/export/exports.hpp"

namespace fabricheck {
namespace {

constexpr Count max_named_endpoints = 16;
constexpr double inches_per_letter = 0.1;

struct Spot {
  double x = 0, y = 0;  // in inches
};

std::string dot_name(const Fabric& fabric, VertexId vertex) {
  const std::string name =
      replace_all(printable(fabric.name(vertex)), "&", "&amp;");  // Graphviz reads entities in labels
  return '"' + replace_all(replace_all(name, "\\", "\\\\"), "\"", "\\\"") + '"';
}

double width_of_names(const Fabric& fabric, IdRange<VertexId> vertices) {
  std::size_t letters = 0;
  for (const VertexId vertex : vertices) letters = std::max(letters, width_of(fabric.name(vertex)));
  return 0.3 + inches_per_letter * real(letters);
}

// Calls place(endpoint, where), with `where` from -0.5 to 0.5 along the switch's endpoints.
template <class Place>
void spread_endpoints(const Fabric& fabric, VertexId a_switch, Place place) {
  std::vector<VertexId> own;
  for (const LinkId link : fabric.links(a_switch)) {
    if (fabric.is_endpoint(fabric.target(link))) own.push_back(fabric.target(link));
  }
  for (std::size_t i = 0; i < own.size(); ++i) place(own[i], (real(i) + 0.5) / real(own.size()) - 0.5);
}

// Named endpoints stand in the order of their servers, which shows the rails. Others stand below their switch.
std::vector<Spot> place_in_rows(const Fabric& fabric, bool names_endpoints) {
  std::map<int, std::vector<VertexId>> rows;
  for (const VertexId vertex : names_endpoints ? fabric.network_vertices() : fabric.switches())
    rows[fabric.vertex(vertex).level].push_back(vertex);
  const double each = width_of_names(fabric, names_endpoints ? fabric.network_vertices() : fabric.switches());
  double width = 0;
  for (const auto& [level, row] : rows) width = std::max(width, each * real(row.size()));
  const double step = std::max(0.9, width / 2.5 / std::max(1, rows.rbegin()->first));

  std::vector<Spot> spots(fabric.network_vertices().size());
  for (const auto& [level, row] : rows) {
    const double room = width / real(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Spot spot = spots[index(row[i])] = {room * (real(i) + 0.5), step * level};
      if (names_endpoints) continue;
      spread_endpoints(fabric, row[i], [&](VertexId endpoint, double where) {
        spots[index(endpoint)] = {spot.x + 0.85 * room * where, spot.y - 0.7};
      });
    }
  }
  return spots;
}

std::vector<Spot> place_in_grid(const Fabric& fabric) {
  const Grid& grid = fabric.traits().grid;
  std::vector<Spot> spots(fabric.endpoints().size());
  const double width = width_of_names(fabric, fabric.switches()) + 0.4;
  for (std::uint32_t point = 0; point < grid.size(); ++point)
    spots.push_back({width * grid.coordinate(point, 0), -0.9 * grid.coordinate(point, 1)});
  return spots;
}

// Groups stand apart, and the switches without endpoints on a smaller circle.
std::vector<Spot> place_on_circle(const Fabric& fabric) {
  std::map<std::uint32_t, std::array<std::vector<VertexId>, 2>> groups;  // the outer switches, and the inner
  for (const VertexId vertex : fabric.switches()) {
    bool is_outer = false;
    for (const LinkId link : fabric.links(vertex)) is_outer |= fabric.is_endpoint(fabric.target(link));
    groups[fabric.vertex(vertex).group][is_outer ? 0 : 1].push_back(vertex);
  }
  const double gap = groups.size() > 1 ? 0.7 : 0;
  const auto places_of = [](const auto& rings) { return std::max(real(rings[0].size()), 1.6 * real(rings[1].size())); };
  double places = 0;
  for (const auto& [group, rings] : groups) places += places_of(rings) + gap;
  const double radius = std::max(2.2, 1.1 * places * width_of_names(fabric, fabric.switches()) / 2 / std::numbers::pi);
  const auto at = [places](double place, double distance) {
    const double angle = 2 * std::numbers::pi * place / places;
    return Spot{distance * std::sin(angle), distance * std::cos(angle)};
  };

  std::vector<Spot> spots(fabric.network_vertices().size());
  double first = 0;
  for (const auto& [group, rings] : groups) {
    for (const std::vector<VertexId>& ring : rings) {
      for (std::size_t i = 0; i < ring.size(); ++i) {
        const double place = first + places_of(rings) * (real(i) + 0.5) / real(ring.size());
        // A group bulges outwards, or its cables would hide behind its switches.
        const double bulge = gap * radius * 0.6 * std::sin(std::numbers::pi * (real(i) + 0.5) / real(ring.size()));
        const double distance = rings[1].empty() ? radius + bulge : (&ring == rings.data() ? radius : 0.55 * radius);
        spots[index(ring[i])] = at(place, distance);
        spread_endpoints(fabric, ring[i], [&](VertexId endpoint, double where) {
          spots[index(endpoint)] = at(place + 0.7 * where, distance + 0.7);
        });
      }
    }
    first += places_of(rings) + gap;
  }
  return spots;
}

// Parallel cables are one thick line. The caption gives their commonest number, and a label any other.
void write_lines(const Fabric& fabric, OutputFile& file) {
  std::map<std::tuple<VertexId, VertexId, bool>, Count> lines;
  for (const LinkId link : fabric.network_links()) {
    const bool is_global = fabric.link_class(link).tier->span == CableSpan::between_groups;
    if (fabric.names_cable(link)) ++lines[{fabric.source(link), fabric.target(link), is_global}];
  }
  std::vector<Count> parallel;
  for (const auto& [ends, cables] : lines) {
    if (cables > 1) parallel.push_back(cables);
  }
  const Count usual = parallel.empty() ? 1 : commonest(parallel);
  if (usual > 1) file.write(fmt::format("  label=\"A thick line is {} cables\";\n  fontname=\"Helvetica\";\n", usual));
  for (const auto& [ends, cables] : lines) {
    const auto& [from, to, is_global] = ends;
    file.write(fmt::format("  {} -- {} [cables={}{}{}{}];\n", dot_name(fabric, from), dot_name(fabric, to), cables,
                           is_global ? R"(, color="#d55e00")" : "", cables > 1 ? ", penwidth=2" : "",
                           cables > 1 && cables != usual ? fmt::format(", label=\"×{}\"", cables) : ""));
  }
}

}  // namespace

void write_dot(const Network& network, OutputFile& file) {
  const Fabric& fabric = network.fabric;
  const bool is_tree = fabric.is_tree();
  const bool is_flat_torus = fabric.servers().coordinates().dimensions() == 2;
  const bool names_endpoints = is_tree && fabric.endpoints().size() <= max_named_endpoints;
  const std::vector<Spot> spots = is_tree ? place_in_rows(fabric, names_endpoints)
                                          : (is_flat_torus ? place_in_grid(fabric) : place_on_circle(fabric));
  file.write(R"(graph fabric {
  layout=neato;
  outputorder=edgesfirst;
  node [shape=box, style=filled, height=0.3, width=0.4, margin=0.04, fontname="Helvetica", fontsize=12];
  edge [color="#777777"];
)");
  if (is_flat_torus) file.write("  splines=true;\n");  // so that the cables which go round pass between the rows
  constexpr std::array colours{"#cfe3f2", "#fbe0b3", "#bfe6d9"};  // by level, or by group
  for (const VertexId id : fabric.network_vertices()) {
    if (fabric.is_endpoint(id) && fabric.forwards(EndpointId{index(id)})) continue;
    const Vertex vertex = fabric.vertex(id);
    const std::size_t colour = vertex.group != none ? vertex.group : vertex.level + colours.size() - 1;
    std::string style = fmt::format(R"(fillcolor="{}")", colours.at(colour % colours.size()));
    if (fabric.is_endpoint(id))
      style = names_endpoints ? R"(style="filled,rounded", fillcolor="#f2f2f2")" : "shape=point, width=0.07";
    file.write(fmt::format("  {} [pos=\"{:.3f},{:.3f}!\", {}];\n", dot_name(fabric, id), spots[index(id)].x,
                           spots[index(id)].y, style));
  }
  write_lines(fabric, file);
  file.write("}\n");
}

}  // namespace fabricheck
