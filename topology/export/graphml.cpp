// An undirected multigraph with an edge for each cable. Boost's own writer would give each direction an edge, and
// number the nodes instead of naming them.
#include <fmt/format.h>

#include "common/text.hpp"
#include "topology/export/exports.hpp"

namespace fabricheck {

void write_graphml(const Network& network, OutputFile& file) {
  const Fabric& fabric = network.fabric;
  file.write(R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="role" for="node" attr.name="role" attr.type="string"/>
  <key id="server" for="node" attr.name="server" attr.type="string"/>
  <key id="ports" for="node" attr.name="ports" attr.type="int"/>
  <key id="from" for="edge" attr.name="from" attr.type="string"/>
  <key id="from_port" for="edge" attr.name="from_port" attr.type="int"/>
  <key id="to" for="edge" attr.name="to" attr.type="string"/>
  <key id="to_port" for="edge" attr.name="to_port" attr.type="int"/>
  <key id="tier" for="edge" attr.name="tier" attr.type="string"/>
  <key id="medium" for="edge" attr.name="medium" attr.type="string"/>
  <key id="speed_gbps" for="edge" attr.name="speed_gbps" attr.type="double"/>
)");
  const Servers& servers = fabric.servers();
  const bool has_planes = fabric.planes() > 1;
  if (has_planes) file.write("  <key id=\"plane\" for=\"node\" attr.name=\"plane\" attr.type=\"int\"/>\n");
  if (servers.domains_span_servers())
    file.write("  <key id=\"domain\" for=\"node\" attr.name=\"domain\" attr.type=\"int\"/>\n");
  const bool has_ratio = servers.accelerator_count() * fabric.planes() != servers.endpoint_count();
  if (has_ratio) file.write("  <key id=\"accelerators\" for=\"node\" attr.name=\"accelerators\" attr.type=\"int\"/>\n");
  const bool has_latencies = has_cable_latencies(fabric);
  if (has_latencies)
    file.write("  <key id=\"latency_s\" for=\"edge\" attr.name=\"latency_s\" attr.type=\"double\"/>\n");
  file.write("  <graph id=\"fabric\" edgedefault=\"undirected\">\n");
  const auto data = [](std::string_view key, const auto& value) {
    return fmt::format(R"(<data key="{}">{}</data>)", key, value);
  };
  for (const VertexId vertex : fabric.network_vertices()) {
    const Role role = fabric.vertex(vertex).role;
    std::string fields = data("role", name_of(role));
    if (!fabric.is_endpoint(vertex) && role != Role::built_in) fields += data("ports", fabric.ports_of(vertex));
    if (fabric.is_endpoint(vertex)) {
      const EndpointId endpoint{index(vertex)};
      if (fabric.forwards(endpoint)) continue;
      const ServerId server = servers.server_of(endpoint);
      fields += data("server", escape_xml(fabric.name(server)));
      if (has_ratio) fields += data("accelerators", servers.accelerators(server).size());
      if (has_planes) fields += data("plane", fabric.plane_of(endpoint));
      if (servers.domains_span_servers())
        fields += data("domain", index(servers.domain_of(servers.accelerators(server)[0])));
    }
    file.write(fmt::format("    <node id=\"{}\">{}</node>\n", escape_xml(fabric.name(vertex)), fields));
  }
  for (const LinkId link : fabric.network_links()) {
    if (!fabric.names_cable(link)) continue;
    const LinkClass& link_class = fabric.link_class(link);
    // Readers of an undirected graph forget which end was the source, so the ends are repeated beside their ports.
    const std::string from = escape_xml(fabric.name(fabric.source(link)));
    const std::string to = escape_xml(fabric.name(fabric.target(link)));
    const std::string fields = data("from", from) + data("from_port", fabric.port(link)) + data("to", to) +
                               data("to_port", fabric.port(fabric.reverse(link))) +
                               data("tier", name_of(link_class.tier)) + data("medium", name_of(link_class.medium)) +
                               data("speed_gbps", link_class.speed.gbps()) +
                               (has_latencies ? data("latency_s", link_class.cable_latency.seconds) : "");
    file.write(fmt::format("    <edge id=\"{}\" source=\"{}\" target=\"{}\">{}</edge>\n", escape_xml(fabric.name(link)),
                           from, to, fields));
  }
  file.write("  </graph>\n</graphml>\n");
}

}  // namespace fabricheck
