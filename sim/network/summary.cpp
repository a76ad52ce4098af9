#include "sim/network/summary.hpp"

#include "common/instant.hpp"
#include "common/tolerances.hpp"
#include "topology/network.hpp"

namespace fabricheck {

void find_busiest_links(ReplaySummary& summary, const LinkLoads& loads, const Network& network) {
  const Fabric& fabric = network.fabric;
  double fastest_cable = 0;
  const auto keep_busier = [&](BusyLink& holder, LinkId link) {
    constexpr double tie = 1 + tolerance::long_sum;
    const LinkLoad& load = loads[index(link)];
    const BusyLink busy{link, load.peak_flows, load.peak_step, network.capacity(link), load.bytes};
    if (busy.seconds() > holder.seconds() * tie) holder = busy;
  };
  double slowest_cable = never;
  const bool has_forwarders = fabric.has_forwarders();
  for (const LinkId link : fabric.links()) {
    const LinkLoad& load = loads[index(link)];
    if (load.peak_flows == 0) continue;
    summary.peak_flows = std::max(summary.peak_flows, load.peak_flows);
    keep_busier(summary.bottleneck, link);
    const Tier tier = fabric.link_class(link).tier;
    const auto forwards = [&fabric](VertexId end) { return fabric.vertex(end).role == Role::built_in; };
    const bool is_port =
        tier == Tier::endpoint || (has_forwarders && (forwards(fabric.source(link)) || forwards(fabric.target(link))));
    if (is_port || tier == Tier::scale_up) keep_busier(summary.port, link);
    if (tier != Tier::scale_up) keep_busier(summary.in_network, link);
    if (load.was_shared) keep_busier(summary.shared, link);
    if (load.met_neighbour) keep_busier(summary.with_neighbours, link);
    if (index(link) >= fabric.network_links().size()) {
      summary.uses_scale_up = true;
      if (network.capacity(link) < fabric.link_class(link).capacity.bytes_per_second) keep_busier(summary.slow, link);
    } else {
      // Faster cables between the switches do not make the endpoints' slow.
      const LinkClass& own = fabric.link_class(link);
      if (is_port && !own.is_built_in) fastest_cable = std::max(fastest_cable, own.capacity.bytes_per_second);
      slowest_cable = std::min(slowest_cable, network.capacity(link));
    }
  }
  if (slowest_cable < fastest_cable) {
    for (const LinkId link : fabric.network_links()) {
      if (loads[index(link)].peak_flows > 0 && network.capacity(link) < fastest_cable) keep_busier(summary.slow, link);
    }
  }
}

}  // namespace fabricheck
