// ibnetdiscover's form, as ibsim loads it. GUIDs that the fabric lacks are made up from the vertices' numbers.
#include <fmt/format.h>

#include <algorithm>

#include "topology/export/exports.hpp"

namespace fabricheck {
namespace {

constexpr Count max_infiniband_ports = 254;

// ibsim knows no rate above HDR, so 400 Gb/s is eight lanes of that. Any speed that it cannot say goes in brackets,
// which it passes over and our reader takes.
std::string rate_of(Bandwidth speed) {
  for (const std::string width : {"4x", "2x", "1x", "8x", "12x"}) {
    for (const char* rate : {"HDR", "EDR", "FDR", "QDR", "DDR", "SDR"}) {
      if (infiniband_link(width + rate).gbps == speed.gbps()) return width + rate;
    }
  }
  return fmt::format("4xHDR ({} Gb/s)", speed.gbps());
}

std::uint64_t guid_of(const Fabric& fabric, VertexId vertex) {
  const auto& identities = fabric.traits().identities;
  if (identities && identities->vertices[index(vertex)].guid != 0) return identities->vertices[index(vertex)].guid;
  constexpr std::uint64_t hosts = 0x0200000100000000;
  constexpr std::uint64_t switches = 0x0200000200000000;
  return fabric.is_endpoint(vertex) ? hosts + 4 * std::uint64_t{index(vertex)} + 1
                                    : switches + fabric.switch_index(vertex);
}

// Each endpoint is an adapter of its own.
std::string id_of(const Fabric& fabric, VertexId vertex) {
  return fmt::format("{}-{:016x}", fabric.is_endpoint(vertex) ? 'H' : 'S', guid_of(fabric, vertex));
}

std::string description_of(const Fabric& fabric, VertexId vertex) {
  std::string name = fabric.name(vertex);
  const std::size_t host = fabric.is_endpoint(vertex)
                               ? fabric.name(fabric.servers().server_of(EndpointId{index(vertex)})).size()
                               : name.size();
  if (host < name.size()) name[host] = ' ';
  std::replace(name.begin(), name.end(), '"', '\'');  // the form has no escapes
  return name;
}

}  // namespace

void write_ibnetdiscover(const Network& network, OutputFile& file) {
  const Fabric& fabric = network.fabric;
  if (fabric.has_forwarders())
    throw bad_key(
        "fabric.kind",
        "an InfiniBand adapter does not forward, so ibnetdiscover cannot express this fabric; export it as graphml");
  const auto socket = [&fabric](LinkId link) {
    const VertexId vertex = fabric.source(link);
    return fmt::format("[{}]", fabric.port(link)) +
           (fabric.is_endpoint(vertex) ? fmt::format("({:x})", guid_of(fabric, vertex)) : "");
  };
  file.write(fmt::format("# Written by fabricheck. To load it: ibsim -S {} -N {} -P {} -s FILE\n",
                         fabric.switches().size() + 1, fabric.network_vertices().size() + 1,
                         2 * fabric.endpoints().size() + (fabric.switches().size() + 1) * (max_infiniband_ports + 1)));
  for (const IdRange<VertexId> vertices : {fabric.switches(), fabric.endpoints()}) {
    for (const VertexId vertex : vertices) {
      const bool is_host = fabric.is_endpoint(vertex);
      const Count ports = is_host ? fabric.port(fabric.links(vertex)[0]) : fabric.last_port_of(vertex);
      if (ports > max_infiniband_ports) {
        throw bad_key(fabric.model_of(vertex).key(network.spec),
                      fmt::format("an InfiniBand switch has at most 254 ports, and these have {}", ports));
      }
      // ibsim gives a port its adapter's GUID plus the port's number.
      file.write(fmt::format("\n{}guid=0x{:x}\n{}\t{} \"{}\"\t\t# \"{}\"\n", is_host ? "ca" : "switch",
                             guid_of(fabric, vertex) - (is_host ? ports : 0), is_host ? "Ca" : "Switch", ports,
                             id_of(fabric, vertex), description_of(fabric, vertex)));
      for (const LinkId link : fabric.links(vertex)) {
        const VertexId other = fabric.target(link);
        file.write(fmt::format("{}\t\"{}\"{}\t\t# {}\"{}\" lid 0 {}\n", socket(link), id_of(fabric, other),
                               socket(fabric.reverse(link)), is_host ? "lid 0 lmc 0 " : "",
                               description_of(fabric, other), rate_of(fabric.link_class(link).speed)));
      }
    }
  }
}

}  // namespace fabricheck
