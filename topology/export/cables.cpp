#include <fmt/format.h>

#include "common/text.hpp"
#include "topology/export/exports.hpp"
#include "topology/families/imported/host_names.hpp"

namespace fabricheck {
namespace {

std::string server_at(const Fabric& fabric, VertexId vertex) {
  return fabric.is_endpoint(vertex) ? fabric.name(fabric.servers().server_of(EndpointId{index(vertex)})) : "";
}

// Whether an import would take some endpoint's name for that of another server, or be in doubt.
bool needs_server_column(const Fabric& fabric) {
  if (!fabric.traits().identities) return false;
  for (const VertexId endpoint : fabric.endpoints()) {
    const HostName host = split_host_name(fabric.name(endpoint)).value_or(HostName());
    if (host.server != server_at(fabric, endpoint) || !host.stem.empty()) return true;
  }
  return false;
}

}  // namespace

void write_cables(const Network& network, OutputFile& file) {
  const Fabric& fabric = network.fabric;
  const bool has_servers = needs_server_column(fabric);
  const auto socket = [&fabric](LinkId link) {
    return escape_csv(fabric.name(fabric.source(link))) + "," + escape_csv(fabric.port_name(link));
  };
  const bool has_latencies = has_cable_latencies(fabric);
  file.write(fmt::format("from,from_port,to,to_port,tier,medium,speed_gbps{}{}\n", has_latencies ? ",latency_s" : "",
                         has_servers ? ",server" : ""));
  for (const LinkId link : fabric.network_links()) {
    if (!fabric.names_cable(link)) continue;
    const LinkClass& link_class = fabric.link_class(link);
    file.write(fmt::format("{},{},{},{},{}{}{}\n", socket(link), socket(fabric.reverse(link)), name_of(link_class.tier),
                           name_of(link_class.medium), link_class.speed.gbps(),
                           has_latencies ? fmt::format(",{}", link_class.cable_latency.seconds) : "",
                           has_servers ? "," + escape_csv(server_at(fabric, fabric.source(link))) : ""));
  }
}

}  // namespace fabricheck
