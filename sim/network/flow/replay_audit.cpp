#include "sim/network/flow/replay_audit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/random.hpp"
#include "common/text.hpp"
#include "common/tolerances.hpp"

namespace fabricheck {
namespace {

std::string first_failure(const ReplaySummary& summary, const LinkLoads& loads, const Network& network,
                          double rate_tolerance) {
  if (summary.flows_unfinished != 0) return counted(summary.flows_unfinished, "flow") + " never ended";
  const double rounding = tolerance::replay * summary.time;  // the clock's grows with the whole time
  for (const LinkId link : network.fabric.links()) {
    const LinkLoad& load = loads[index(link)];
    if (load.bytes == 0 || load.bytes <= (load.busy * (1 + rate_tolerance) + rounding) * network.capacity(link))
      continue;
    return fmt::format("{} carried {:.0f} bytes in {}, which is {} too little for them", network.fabric.name(link),
                       load.bytes, format_seconds(load.busy),
                       format_seconds(load.bytes / network.capacity(link) - load.busy));
  }
  const double slack = rounding + rate_tolerance * summary.time;
  const double contention = summary.time - summary.clocks[Clocks::alone_and_late];
  if (contention < -slack && !summary.alone_shares_ports && (summary.alone_is_lower_bound || !summary.any_shared)) {
    return fmt::format("the job ended {} sooner than if each transfer had the network to itself",
                       format_seconds(-contention));
  }
  if (contention > slack && !summary.any_shared) {
    return fmt::format("the job lost {} although no link ever carried two transfers", format_seconds(contention));
  }
  if (summary.time < summary.bounds.least - slack) {
    return fmt::format("the job took {}, but its busiest link needs {}", format_seconds(summary.time),
                       format_seconds(summary.bounds.least));
  }
  if (summary.time > summary.bounds.most + slack) {
    return fmt::format("the job took {}, but with only an equal share of every link it would take {}",
                       format_seconds(summary.time), format_seconds(summary.bounds.most));
  }
  return {};
}

}  // namespace

void audit_replay(ReplaySummary& summary, const LinkLoads& loads, const Network& network, double rate_tolerance) {
  first_failure(summary, loads, network, rate_tolerance)
      .copy(summary.audit_failure.data(), summary.audit_failure.size() - 1);

  const Fabric& fabric = network.fabric;
  double fastest_cable = 0;
  const auto keep_busier = [&](BusyLink& holder, LinkId link) {
    constexpr double tie = 1 + tolerance::long_sum;
    const LinkLoad& load = loads[index(link)];
    const BusyLink busy{link, load.peak_flows, load.peak_step, network.capacity(link), load.bytes};
    if (busy.seconds() > holder.seconds() * tie) holder = busy;
  };
  double slowest_cable = never;
  for (const LinkId link : fabric.links()) {
    const LinkLoad& load = loads[index(link)];
    if (load.peak_flows == 0) continue;
    summary.peak_flows = std::max(summary.peak_flows, load.peak_flows);
    summary.load_digest += load.bytes * real(scramble(index(link)) >> 40U);
    keep_busier(summary.bottleneck, link);
    const Tier tier = fabric.link_class(link).tier;
    if (tier == Tier::endpoint || tier == Tier::scale_up) keep_busier(summary.port, link);
    if (tier != Tier::scale_up) keep_busier(summary.in_network, link);
    if (load.was_shared) keep_busier(summary.shared, link);
    if (load.met_neighbour) keep_busier(summary.with_neighbours, link);
    if (index(link) >= fabric.network_links().size()) {
      summary.uses_scale_up = true;
      if (network.capacity(link) < fabric.link_class(link).capacity.bytes_per_second) keep_busier(summary.slow, link);
    } else {
      // Faster cables between the switches do not make the endpoints' slow.
      const LinkClass& own = fabric.link_class(link);
      if (own.tier == Tier::endpoint) fastest_cable = std::max(fastest_cable, own.capacity.bytes_per_second);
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
