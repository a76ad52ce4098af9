#include "sim/network/flow/flow_network.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/invariant.hpp"
#include "common/text.hpp"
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

FlowNetwork::FlowNetwork(const Network& network, const RoutingSpec& routing, std::uint32_t slots)
    : network_(network),
      router_(network, routing),
      stride_(std::max(router_.max_flows(), routing.ports_of_message * routing.connections)),
      table_(stride_) {
  table_.add_slots(require_room(Count{slots} * stride_));
  slots_.resize(slots);
  if (stride_ > 1) latencies_.resize(table_.size());
  next_check_ += table_.hop_count();
  if (find_policy(routing).splits_flows)
    remedy_for_size_ = is_fluid_limit(routing) ? "routing.per: flow" : "routing.policy: ecmp";
}

// The paths so far tell how long they will all be, long before they fill the memory.
void FlowNetwork::require_memory() {
  constexpr double bytes_per_hop = 64;  // in the table and the solver, with their room to grow
  next_check_ = 2 * Count{table_.hop_count()};
  Count hops = 0;
  for (const FlowId flow : IdRange<FlowId>(0, table_.size())) hops += table_.hops(flow).size();
  const double needed = real(hops) / real(routed_slots_) * real(slots_.size()) * bytes_per_hop;
  if (needed <= usable_memory()) return;
  throw bad_key(
      remedy_for_size_.substr(0, remedy_for_size_.find(':')),
      fmt::format(
          "{} at once, each split over about {}, would need {:.1f} GB of memory, and there are {:.1f}; write {}",
          counted(slots_.size(), "message"), counted(hops / routed_slots_, "link"), needed / 1e9, usable_memory() / 1e9,
          remedy_for_size_));
}

// `path_of(i)` gives the path of the slot's flow i.
template <class PathOf>
void FlowNetwork::set_paths(Slot slot, PathOf path_of) {
  SlotState& state = slots_[slot];
  if (is_whole()) {
    const Path& path = path_of(0);
    table_.set_path(slot, path.links, path.shares);
    if (!ends_.empty()) ends_[slot] = {path.ends, path.latency};
    state.latency = path.latency;
    state.seconds_per_byte = 1 / path.rate_bound;
    return;
  }

  FABRICHECK_DEBUG_ASSERT(state.flows <= stride_);
  loads_.clear();
  for (std::uint32_t i = 0; i < state.flows; ++i) {
    const FlowId flow = flows_of(slot)[i];
    const Path& path = path_of(i);
    table_.set_path(flow, path.links, path.shares);
    latencies_[flow] = path.latency;
    if (!ends_.empty()) ends_[flow] = {path.ends, path.latency};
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

void FlowNetwork::route_ranks(Slot slot, const PlacedRanks& job, std::uint32_t from, std::uint32_t to) {
  const AcceleratorId sender = job.accelerators[from];
  const AcceleratorId receiver = job.accelerators[to];
  if (!remedy_for_size_.empty()) {
    if (table_.hop_count() > next_check_) require_memory();
    routed_slots_ += slots_[slot].flows == 0 ? 1U : 0U;
  }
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
void FlowNetwork::route_by_ports(Slot slot, const Job& job, std::uint32_t from, std::uint32_t to, std::uint32_t queue) {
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

void FlowNetwork::make_streams(Slot slot, double seconds) {
  slots_[slot].latency = 0;
  slots_[slot].is_staggered = false;
  for (const FlowId flow : flows_of(slot)) {
    table_.set_top_rate(flow, table_.bytes(flow) / seconds);
    if (!is_whole()) latencies_[flow] = 0;
  }
}

// The trees are laid all at once and in order, so they do not depend on which is ready first.
const std::vector<Path>& FlowNetwork::trees_of(const PlacedSchedule& job) {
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

void FlowNetwork::dispatch(Slot slot, const ReductionMessage& message) {
  const std::uint32_t stripes = network_.fabric.servers().stripes();
  const std::vector<Path>& trees = trees_of(message.collective);
  slots_[slot] = {.flows = static_cast<std::uint16_t>(stripes)};
  set_paths(slot, [&](std::uint32_t stripe) -> const Path& {
    const Path& tree = trees[message.number * stripes + stripe];
    router_.hold(tree);
    return tree;
  });
  fill(slot, message.bytes());
}

}  // namespace fabricheck
