#include "topology/fabric.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/commonest.hpp"
#include "common/tolerances.hpp"

namespace fabricheck {

std::string numbered_server_name(Count number) { return fmt::format("node{}", number); }

LinkId Fabric::link_at(VertexId from, std::uint32_t port) const {
  const std::uint32_t first = first_links_[index(from)];
  const auto own = links_.subspan(first, links(from).size());
  const auto found =
      std::partition_point(own.begin(), own.end(), [port](const Link& link) { return link.port < port; });
  return found == own.end() || found->port != port ? no_link : LinkId{first + narrow(found - own.begin())};
}

bool Fabric::is_tree() const {
  for (const VertexId id : switches()) {
    if (!vertex(id).role->is_in_tree) return false;
  }
  return true;
}

Count Fabric::ports_of(VertexId a_switch) const {
  if (vertex(a_switch).role == Role::built_in) return port(links(a_switch)[links(a_switch).size() - 1]);
  const Count own = traits_.identities ? traits_.identities->vertices[index(a_switch)].ports : 0;
  const SwitchModel& model = model_of(a_switch);
  if (own != 0) return own;
  if (!traits_.is_designed || links(a_switch).size() == 0) return model.ports;

  std::vector<Bandwidth> speeds;
  for (const LinkId link : links(a_switch)) speeds.push_back(link_class(link).speed);
  const auto room_at = [&](Bandwidth spare) {
    const double radix = model.radix_at(spare);
    double room = radix;
    for (const Bandwidth speed : speeds) room += speed == spare ? 0 : 1 - radix / model.radix_at(speed);
    return static_cast<Count>(std::max(0.0, room + radix * tolerance::replay));
  };
  const Count usual = room_at(commonest(speeds));
  return usual >= port(links(a_switch)[links(a_switch).size() - 1]) ? usual : room_at(speeds[0]);
}

Count Fabric::last_port_of(VertexId a_switch) const {
  const Count own = traits_.identities ? traits_.identities->vertices[index(a_switch)].last_port : 0;
  return std::max(own, ports_of(a_switch));
}

std::string Fabric::name(ServerId server) const {
  return traits_.identities ? traits_.identities->servers[index(server)] : numbered_server_name(index(server));
}

std::string Fabric::name(VertexId id) const {
  if (traits_.identities && index(id) < network_vertices_) return traits_.identities->vertices[index(id)].name;
  const auto [role, model, level, group, ordinal] = vertex(id);
  if (role == Role::endpoint)
    return fmt::format("{}.{}", name(servers_.server_of(EndpointId{ordinal})), servers_.port_of(EndpointId{ordinal}));
  if (role == Role::accelerator) {
    return fmt::format("{}.gpu{}", name(servers_.server_of(AcceleratorId{ordinal})),
                       servers_.local_rank_of(AcceleratorId{ordinal}));
  }
  if (role == Role::built_in) return name(ServerId{ordinal});
  if (role == Role::scale_up_switch)
    return (servers_.domains_span_servers() ? fmt::format("domain{}", ordinal) : name(ServerId{ordinal})) + ".scaleup";
  return group != none ? fmt::format("g{}s{}", group, ordinal) : fmt::format("{}{}", name_of(role), ordinal);
}

std::string Fabric::name(LinkId link) const { return fmt::format("{}:{}", name(source(link)), port_name(link)); }

bool Fabric::has_named_ports(VertexId id) const {
  return traits_.identities && index(id) < network_vertices_ &&
         !traits_.identities->vertices[index(id)].port_names.empty();
}

std::string Fabric::port_name(LinkId link) const {
  if (!has_named_ports(source(link))) return std::to_string(port(link));
  return traits_.identities->vertices[index(source(link))].port_names[port(link) - 1];
}

}  // namespace fabricheck
