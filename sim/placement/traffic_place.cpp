#include "sim/placement/traffic_place.hpp"

#include <fmt/format.h>

#include "common/random.hpp"
#include "common/text.hpp"
#include "topology/routing/router.hpp"

namespace fabricheck {
namespace {

// Routes a pattern, with one byte from each sender, and adds up what each link carries.
class PatternLoads {
 public:
  PatternLoads(const Traffic& traffic, const Placement& placement, const Network& network, const RoutingSpec& routing)
      : traffic_(traffic),
        placement_(placement),
        network_(network),
        fabric_(network.fabric),
        router_(network, routing),
        loads_(network.capacities.size()) {}

  // The senders take turns, and a policy that watches the load gets many small parts of each pair to balance.
  void add_by_pair() {
    constexpr std::uint32_t parts = 64;
    const std::uint32_t most = std::ranges::max(traffic_.senders, {}, &Traffic::Sender::count).count;
    const std::uint32_t rounds = router_.watches_load() ? narrow(ceil_div(parts, most)) : 1;
    for (std::uint32_t turn = 0; turn < most * rounds; ++turn) {
      for (std::uint32_t rank = 0; rank < placement_.size(); ++rank) {
        const std::uint32_t count = traffic_.senders[rank].count;
        if (turn < count * rounds)
          add(placement_[rank], placement_[traffic_.partner(rank, turn % count)], 1 / real(count * rounds), true);
      }
    }
  }

  // For paths that depend only on their two switches, one pair stands for all that have the same.
  void add_by_switch() {
    struct Pairs {
      AcceleratorId from, to;
      double bytes = 0;
    };
    std::vector<Pairs> by_switch(fabric_.switches().size());
    std::vector<std::uint32_t> used;
    VertexId source{none};
    const auto route_all = [&] {
      for (const std::uint32_t self : std::exchange(used, {}))
        add(by_switch[self].from, by_switch[self].to, std::exchange(by_switch[self].bytes, 0), false);
    };
    traffic_.for_each_pair([&](std::uint32_t sender, std::uint32_t receiver) {
      const EndpointId from = fabric_.servers().endpoint_of(placement_[sender]);
      const EndpointId to = fabric_.servers().endpoint_of(placement_[receiver]);
      if (std::exchange(source, fabric_.switch_of(from)) != fabric_.switch_of(from)) route_all();
      const std::uint32_t self = fabric_.switch_index(fabric_.switch_of(to));
      const double bytes = 1 / real(traffic_.senders[sender].count);
      if (by_switch[self].bytes == 0) used.push_back(self);
      by_switch[self] = {placement_[sender], placement_[receiver], by_switch[self].bytes + bytes};
      for (const LinkId port : {Fabric::uplink(from), fabric_.downlink(to)}) loads_[index(port)] += bytes;
    });
    route_all();
  }

  TrafficPlace::Demand demand() {
    for (const LinkId link : fabric_.links()) {
      if (loads_[index(link)] > 0)
        demand_.busiest_seconds = std::max(demand_.busiest_seconds, loads_[index(link)] / network_.capacity(link));
    }
    return demand_;
  }

 private:
  void add(AcceleratorId from, AcceleratorId to, double bytes, bool loads_ports) {
    const std::uint32_t flows = router_.flows_between(from, to);
    for (std::uint32_t flow = 0; flow < flows; ++flow) {
      const Path& path = router_.route(from, to, flow);
      demand_.longest_latency = std::max(demand_.longest_latency, path.latency);
      for (std::size_t hop = 0; hop < path.links.size(); ++hop) {
        if (loads_ports || fabric_.link_class(path.links[hop]).tier != Tier::endpoint)
          loads_[index(path.links[hop])] += path.share(hop) * bytes / flows;
      }
    }
  }

  const Traffic& traffic_;
  const Placement& placement_;
  const Network& network_;
  const Fabric& fabric_;
  Router router_;
  std::vector<double> loads_;
  TrafficPlace::Demand demand_;
};

}  // namespace

TrafficPlace traffic_place_of(const Placement& placement, const PlacementSpec& spec, const Network& network,
                              const RoutingSpec& routing, const CostModel& model) {
  const Fabric& fabric = network.fabric;
  TrafficPlace place{.seed = stream_seed(spec.seed, Stream::traffic),
                     .port_rate = model.line_rate * network.spec.efficiency};
  for (const char letter : spec.key)
    place.seed = hash_with(place.seed, static_cast<unsigned char>(letter));  // each job draws its own
  for (std::size_t rank = 0; rank < placement.size() && fabric.group_count() > 0; ++rank)
    place.group_of_rank.push_back(fabric.vertex(fabric.switch_of(fabric.servers().endpoint_of(placement[rank]))).group);
  if (fabric.traits().identities) place.host_ids = fabric.traits().identities->host_ids;
  place.demand_of = [&](const Traffic& traffic) {
    if (constexpr Count most = Count{1} << 28U; traffic.pair_count() > most) {
      throw bad_key(
          "workload.traffic.pattern",
          fmt::format(
              "the busiest link is found by routing every pair, and {} are past the limit of 2^28; write permutation",
              counted(traffic.pair_count(), "pair")));
    }
    const PolicyInfo policy = find_policy(routing);
    PatternLoads loads(traffic, placement, network, routing);
    const bool goes_by_switch = policy.splits_flows && !policy.watches_load && !network.fabric.has_scale_up() &&
                                network.fabric.servers().stripes() == 1;
    goes_by_switch ? loads.add_by_switch() : loads.add_by_pair();
    return loads.demand();
  };
  return place;
}

}  // namespace fabricheck
