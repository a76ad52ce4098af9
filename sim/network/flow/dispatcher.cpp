#include "sim/network/flow/dispatcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/network/flow/alone.hpp"
#include "topology/routing/spanning_trees.hpp"

namespace fabricheck {

namespace {

Error cannot_meet(const PlacedRanks& job, std::uint32_t from, std::uint32_t to, const Error& why) {
  return {why.status(),
          fmt::format("rank {} and rank {}{} cannot meet: {}", index(job.user_ranks[from]), index(job.user_ranks[to]),
                      job.name.empty() ? "" : " of " + job.name, why.what()),
          why.key(), why.cause()};
}

}  // namespace

Dispatcher::Dispatcher(const Network& network, const RoutingSpec& routing)
    : network_(network),
      router_(network, routing),
      stride_(std::max(router_.max_flows(), routing.ports_of_message * routing.connections)),
      table_(stride_) {}

std::uint32_t Dispatcher::add_slots(std::uint32_t count) {
  require_room((slots_.size() + count) * stride_);
  table_.add_slots(std::size_t{count} * stride_);
  slots_.resize(slots_.size() + count);
  if (stride_ > 1) latencies_.resize(table_.size());
  return narrow(slots_.size() - count);
}

// `path_of(i)` gives the path of the slot's flow i.
template <class PathOf>
void Dispatcher::set_paths(std::uint32_t slot, PathOf path_of) {
  Slot& state = slots_[slot];
  if (is_whole()) {
    const Path& path = path_of(0);
    table_.set_path(slot, path.links, path.shares);
    state.latency = path.latency;
    state.seconds_per_byte = 1 / path.rate_bound;
    return;
  }

  loads_.clear();
  for (std::uint32_t i = 0; i < state.flows; ++i) {
    const FlowId flow = flows_of(slot)[i];
    const Path& path = path_of(i);
    table_.set_path(flow, path.links, path.shares);
    latencies_[flow] = path.latency;
    state.is_staggered |= i > 0 && path.latency != state.latency;
    state.latency = std::max(state.latency, path.latency);
    for (const std::uint32_t hop : table_.hops(flow)) loads_.emplace_back(table_.link(hop), table_.share(hop));
  }
  // Equal flows that start together all end when the most loaded link has carried its load.
  std::sort(loads_.begin(), loads_.end());
  double load = 0;
  for (std::size_t i = 0; i < loads_.size(); ++i) {
    const auto [link, share] = loads_[i];
    const bool is_shared = i > 0 && loads_[i - 1].first == link;
    load = (is_shared ? load : 0) + share;
    state.seconds_per_byte = std::max(state.seconds_per_byte, load / state.flows / network_.capacity(link));
    if (is_shared && state.is_staggered) alone_is_lower_bound_ = false;
  }
}

void Dispatcher::route_ranks(std::uint32_t slot, const PlacedRanks& job, std::uint32_t from, std::uint32_t to) {
  const AcceleratorId sender = job.accelerators[from];
  const AcceleratorId receiver = job.accelerators[to];
  slots_[slot] = {
      .from = sender, .to = receiver, .flows = static_cast<std::uint16_t>(router_.flows_between(sender, receiver))};
  try {
    set_paths(slot,
              [&](std::uint32_t flow) -> const Path& { return router_.route(sender, receiver, flow, job.relays); });
  } catch (const Error& error) {
    throw cannot_meet(job, from, to, error);
  }
}

// A message takes the port of one number at both its ends: that of its NIC, or else each of a server's.
void Dispatcher::route_by_ports(std::uint32_t slot, const Job& job, std::uint32_t from, std::uint32_t to,
                                std::uint32_t queue) {
  const Servers& servers = network_.fabric.servers();
  const Program& program = *job.program;
  const auto ports_of = [&](std::uint32_t rank) {
    const AcceleratorId own = job.accelerators[rank];
    if (program.ranks_are_servers) return servers.endpoints(servers.server_of(own));
    return IdRange<EndpointId>(index(servers.endpoint_of(own)), index(servers.endpoint_of(own)) + servers.stripes());
  };
  const auto accelerator_at = [&](std::uint32_t rank, Count port) {
    const IdRange<EndpointId> ports = ports_of(rank);
    return program.ranks_are_servers ? servers.accelerator_of(ports[narrow(port % ports.size())])
                                     : job.accelerators[rank];
  };
  const bool is_local = router_.stays_in_domain(job.accelerators[from], job.accelerators[to]);
  const std::uint32_t connections = is_local ? 1 : router_.connections();
  const std::uint32_t ports = program.names_ports ? 1 : ports_of(from).size();
  slots_[slot] = {.flows = static_cast<std::uint16_t>(ports * connections)};
  try {
    set_paths(slot, [&](std::uint32_t flow) -> const Path& {
      const Count port = program.names_ports ? program.list(from).nics[queue] : flow / connections;
      const std::uint32_t stripe = narrow(port % servers.stripes());
      return router_.route(accelerator_at(from, port), accelerator_at(to, port),
                           stripe * connections + flow % connections);
    });
  } catch (const Error& error) {
    throw cannot_meet(job, from, to, error);
  }
}

void Dispatcher::make_streams(std::uint32_t slot, double seconds) {
  slots_[slot].latency = 0;
  slots_[slot].is_staggered = false;
  for (const FlowId flow : flows_of(slot)) {
    table_.set_top_rate(flow, table_.bytes(flow) / seconds);
    if (!is_whole()) latencies_[flow] = 0;
  }
}

// They are laid all at once and in order, so they do not depend on which is ready first.
const std::vector<Path>& Dispatcher::trees_of(const PlacedSchedule& job) {
  std::vector<Path>& paths = trees_[&job];
  if (!paths.empty()) return paths;
  SpanningTrees trees(network_);
  for (const SwitchReduction& reduction : job.schedule->switch_reductions()) {
    std::vector<AcceleratorId> members;
    for (const Rank rank : reduction.members) members.push_back(job.accelerators[index(rank)]);
    for (std::uint32_t stripe = 0; stripe < network_.fabric.servers().stripes(); ++stripe)
      paths.push_back(trees.add(members, stripe));
  }
  return paths;
}

Clocks Dispatcher::dispatch_reduction(std::uint32_t slot, const PlacedSchedule& job, std::uint32_t number) {
  const std::uint32_t stripes = network_.fabric.servers().stripes();
  const std::vector<Path>& trees = trees_of(job);
  slots_[slot] = {.flows = static_cast<std::uint16_t>(stripes)};
  set_paths(slot, [&](std::uint32_t stripe) -> const Path& {
    const Path& tree = trees[number * stripes + stripe];
    router_.hold(tree);
    return tree;
  });
  const Bytes bytes = job.schedule->bytes_of(job.schedule->switch_reductions()[number], job.size);
  fill(slot, bytes);
  const Cost formula = job.model.in_switches();
  return cost_at(slot, bytes, formula.alpha, formula.beta);
}

Clocks Dispatcher::cost_of_stream(std::uint32_t slot, Bytes bytes, double seconds) const {
  const double alone = std::max(seconds, real(bytes) * slots_[slot].seconds_per_byte);
  return {{seconds, seconds, alone, alone}};
}

// The formula counts this sharing, so it is no contention: even alone, the transfer has only its part of the port.
Clocks Dispatcher::cost_on_shared_port(std::uint32_t slot, Bytes bytes, const PlacedSchedule& job, Rank from,
                                       bool in_domain) {
  const Cost& formula = in_domain ? job.model.in_domain : job.model.network;
  const double sharers = job.schedule->port_sharers(from, in_domain);
  const SharedPort& shared = shared_ports_.of(job, from, in_domain, router_);
  const Slot& state = slots_[slot];
  const Fabric& fabric = network_.fabric;
  double port = 0;
  if (router_.stays_in_domain(state.from, state.to)) {
    port = network_.capacity(fabric.scale_up_link(state.from));
  } else {
    for (std::uint32_t stripe = 0; stripe < fabric.servers().stripes(); ++stripe)
      port += network_.capacity(Fabric::uplink(fabric.servers().endpoint_of(state.from, stripe)));
    port /= fabric.servers().accelerators_per_port();
  }
  Clocks cost = cost_at(slot, bytes, formula.alpha, formula.beta / sharers);
  cost.times[Clocks::own_latency] = shared.time_of(state.latency, real(bytes) / formula.beta);
  if (port == 0) return cost;  // its flows leave by other ranks' ports
  const double alone = std::max(cost[Clocks::alone], shared.time_of(state.latency, real(bytes) / port));
  cost.times[Clocks::alone] = cost.times[Clocks::alone_and_late] = alone;
  return cost;
}

Clocks Dispatcher::cost_of_send(std::uint32_t slot, Bytes bytes, const Cost& formula, const Clocks& waited) const {
  const Slot& state = slots_[slot];
  const auto left = [&waited](double latency, Clocks::Timing timing) {
    return std::max(0.0, latency - waited[timing]);
  };
  const auto alone = [&](Clocks::Timing timing) {
    return state.is_staggered ? time_staggered(slot, waited[timing])
                              : left(state.latency, timing) + real(bytes) * state.seconds_per_byte;
  };
  const double draining = real(bytes) / formula.beta;
  return {{left(formula.alpha, Clocks::ideal) + draining, left(state.latency, Clocks::own_latency) + draining,
           alone(Clocks::alone), alone(Clocks::alone_and_late)}};
}

double Dispatcher::time_staggered(std::uint32_t slot, double waited) const {
  std::vector<double> latencies;
  for (const FlowId flow : flows_of(slot)) latencies.push_back(std::max(0.0, latencies_[flow] - waited));
  return time_alone(table_, flows_of(slot), latencies, network_.capacities);
}

}  // namespace fabricheck
