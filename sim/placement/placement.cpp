#include "sim/placement/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "common/host_list.hpp"
#include "common/random.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

Placement in_order(const Servers& servers) {
  Placement placement;
  for (const AcceleratorId accelerator : IdRange<AcceleratorId>(0, servers.accelerator_count()))
    placement.push_back(accelerator);
  return placement;
}

// Whole domains, dealt round the groups, or else the leaves. A domain counts where its first port is.
Placement spread(const Fabric& fabric) {
  const Servers& servers = fabric.servers();
  std::vector<std::uint32_t> dealt(fabric.switches().size());
  std::vector<std::array<std::uint32_t, 3>> turns;  // round, leaf or group, domain
  for (const DomainId domain : IdRange<DomainId>(0, servers.domain_count())) {
    const VertexId first = fabric.switch_of(servers.endpoint_of(servers.accelerators(domain)[0]));
    const std::uint32_t unit = fabric.group_count() > 0 ? fabric.vertex(first).group : fabric.switch_index(first);
    turns.push_back({dealt[unit]++, unit, index(domain)});
  }
  std::sort(turns.begin(), turns.end());
  Placement placement;
  for (const auto& turn : turns) {
    for (const AcceleratorId accelerator : servers.accelerators(DomainId{turn[2]})) placement.push_back(accelerator);
  }
  return placement;
}

Placement listed_hosts(const PlacementSpec& spec, const Fabric& fabric) {
  const std::string key = spec.key + ".placement.hosts";
  const Servers& servers = fabric.servers();
  constexpr std::size_t spare_names = 1024;  // so that a list with a few too many is told which they are
  std::vector<std::string> hosts;
  try {
    hosts = expand_host_list(spec.hosts, servers.count(), spare_names);
  } catch (const Error& error) {
    throw bad_key(key, error.what());
  }
  std::map<std::string, std::uint32_t> unlisted;
  for (const ServerId server : IdRange<ServerId>(0, servers.count()))
    unlisted.emplace(fabric.name(server), index(server));
  Placement placement;
  for (const std::string& host : hosts) {
    const auto found = unlisted.find(host);
    if (found == unlisted.end()) {
      throw bad_fit(key, fmt::format("there is no server {}; they run from {} to {}", in_quotes(host),
                                     fabric.name(ServerId{0}), fabric.name(ServerId{servers.count() - 1})));
    }
    if (found->second == none) throw bad_key(key, in_quotes(host) + " is listed twice");
    for (const AcceleratorId accelerator : servers.accelerators(ServerId{std::exchange(found->second, none)}))
      placement.push_back(accelerator);
  }
  return placement;
}

Placement free_in_order(const PlacementSpec& spec, const Fabric& fabric, const Placement& taken) {
  Placement placement = spec.kind == PlacementSpec::Kind::spread ? spread(fabric) : in_order(fabric.servers());
  if (spec.kind == PlacementSpec::Kind::random) {
    const std::uint32_t count = narrow(placement.size());
    const std::vector<std::uint32_t> drawn = Random(stream_seed(spec.seed, Stream::placement)).sample(count, count);
    for (std::uint32_t i = 0; i < count; ++i) placement[i] = AcceleratorId{drawn[i]};
  }
  std::vector<bool> is_taken(placement.size());
  for (const AcceleratorId accelerator : taken) is_taken[index(accelerator)] = true;
  std::erase_if(placement, [&is_taken](AcceleratorId accelerator) { return is_taken[index(accelerator)]; });
  return placement;
}

// Keeps the first accelerator of each server that has all its accelerators there.
void keep_whole_servers(Placement& placement, const Servers& servers) {
  std::vector<std::uint32_t> present(servers.count());
  for (const AcceleratorId own : placement) ++present[index(servers.server_of(own))];
  std::erase_if(placement, [&](AcceleratorId own) {
    const ServerId server = servers.server_of(own);
    return servers.local_rank_of(own) > 0 || present[index(server)] < servers.accelerators(server).size();
  });
}

// The sides of the block of a torus that the ranks fill in order, from the first one's corner. Empty if they fill none.
std::vector<Count> block_sides(const Placement& placement, const Grid& torus) {
  if (torus.dimensions() == 0 || placement.empty()) return {};
  std::vector<Count> sides;
  for (std::size_t i = 0; i < torus.dimensions(); ++i)
    sides.push_back(
        (torus.coordinate(index(placement.back()), i) + torus.side(i) - torus.coordinate(index(placement[0]), i)) %
            torus.side(i) +
        1);
  const Grid block(sides);
  if (block.size() != placement.size()) return {};
  for (std::uint32_t rank = 0; rank < placement.size(); ++rank) {
    std::uint32_t point = index(placement[0]);
    for (std::size_t i = 0; i < torus.dimensions(); ++i) point = torus.moved(point, i, block.coordinate(rank, i));
    if (point != index(placement[rank])) return {};
  }
  return sides;
}

}  // namespace

Placement listed_accelerators(const PlacementSpec& spec, Count accelerators) {
  const std::string key = spec.key + ".placement.accelerators";
  Placement placement;
  std::unordered_set<Count> listed;
  for (const Count number : spec.accelerators) {
    if (number >= accelerators)
      throw bad_fit(key, fmt::format("there is no accelerator {}; they run from 0 to {}", number, accelerators - 1));
    if (!listed.insert(number).second) throw bad_key(key, fmt::format("accelerator {} is listed twice", number));
    placement.push_back(AcceleratorId{narrow(number)});
  }
  return placement;
}

Count ranks_within(const PlacementSpec& spec, Count room) {
  if (spec.ranks.value_or(room) > room) {
    throw bad_fit(spec.key == "workload" ? spec.key : spec.key + ".ranks",
                  fmt::format("{} do not fit on {}", counted(*spec.ranks, "rank"),
                              counted(room, spec.takes_servers ? "server" : "accelerator")));
  }
  const Count ranks = spec.ranks.value_or(room);
  if (const auto& groups = spec.groups; groups && ranks % (groups->size * groups->stride) != 0) {
    throw bad_fit(spec.key + ".groups",
                  fmt::format("size x stride is {}, which must divide the {}",
                              format_count(groups->size * groups->stride), counted(ranks, "rank")));
  }
  return ranks;
}

Placement place(const PlacementSpec& spec, const Fabric& fabric, const Placement& taken) {
  Placement placement;
  if (spec.kind == PlacementSpec::Kind::accelerators) {
    if (spec.takes_servers)
      throw bad_key(spec.key + ".placement.accelerators",
                    "each rank is a server here, so list them under hosts instead");
    placement = listed_accelerators(spec, fabric.servers().accelerator_count());
  } else if (spec.kind == PlacementSpec::Kind::hosts) {
    placement = listed_hosts(spec, fabric);
  } else {
    placement = free_in_order(spec, fabric, taken);
  }
  if (spec.takes_servers) keep_whole_servers(placement, fabric.servers());
  placement.resize(ranks_within(spec, placement.size()));
  return placement;
}

Placement occupied_by(const Placement& placement, const PlacementSpec& spec, const Servers& servers) {
  if (!spec.takes_servers) return placement;
  Placement all;
  for (const AcceleratorId first : placement) {
    for (const AcceleratorId own : servers.accelerators(servers.server_of(first))) all.push_back(own);
  }
  return all;
}

std::vector<Rank> ranks_by_domain(const Placement& placement, const Servers& servers) {
  std::vector<Rank> order;
  order.reserve(placement.size());
  for (const Rank rank : IdRange<Rank>(0, narrow(placement.size()))) order.push_back(rank);
  if (std::ranges::is_sorted(placement)) return order;
  std::unordered_map<DomainId, Count> turns;
  std::vector<Count> keys;
  for (const AcceleratorId own : placement)
    keys.push_back(turns.try_emplace(servers.domain_of(own), turns.size()).first->second << 32U | index(own));
  std::ranges::sort(order, {}, [&keys](Rank rank) { return keys[index(rank)]; });
  return order;
}

JobShape shape_of(const Placement& placement, const Servers& servers) {
  JobShape shape{.ranks = placement.size(), .accelerators_per_port = servers.accelerators_per_port(), .servers = 0};
  DomainId domain{none};
  ServerId server{none};
  std::uint32_t position = 0;
  for (const Rank rank : ranks_by_domain(placement, servers)) {
    const AcceleratorId accelerator = placement[index(rank)];
    if (const ServerId own = servers.server_of(accelerator); std::exchange(server, own) != own) ++shape.servers;
    if (const DomainId own = servers.domain_of(accelerator); std::exchange(domain, own) != own)
      shape.first_ranks.push_back(position);
    if (shape.first_ranks.size() == 1) shape.port_of_local_rank.push_back(index(servers.endpoint_of(accelerator)));
    shape.max_ranks_per_domain = std::max<Count>(shape.max_ranks_per_domain, ++position - shape.first_ranks.back());
  }
  shape.domains = shape.first_ranks.size();
  shape.first_ranks.push_back(position);
  shape.sides = block_sides(placement, servers.coordinates());
  return shape;
}

JobShape packed_shape(Count ranks, const ServerShape& server, Count domain_size, const Grid& torus) {
  JobShape shape{.ranks = ranks,
                 .domains = ceil_div(ranks, domain_size),
                 .max_ranks_per_domain = std::min(ranks, domain_size),
                 .accelerators_per_port = std::max(1.0, 1 / server.ports_per_accelerator()),
                 .servers = ceil_div(ranks, server.accelerators)};
  for (Count position = 0; position < shape.max_ranks_per_domain; ++position)
    shape.port_of_local_rank.push_back(narrow(position * server.ports / server.accelerators));
  Count left = ranks;
  for (const Count side : torus.sides()) left = ceil_div(left, shape.sides.emplace_back(std::min(side, left)));
  if (Grid(shape.sides).size() != ranks) shape.sides.clear();
  return shape;
}

}  // namespace fabricheck
