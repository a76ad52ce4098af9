#include "sim/placement/uneven_domains.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/commonest.hpp"
#include "common/host_list.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

// The domains of an uneven job, divided into the odd ones and the rest.
struct OddDomains {
  std::vector<std::string> odd;  // as in "mgmt has 1"
  Count usual = 0;               // ranks in each of the rest
  std::string hosts;             // the rest
  Count accelerators = 0;        // of the rest
};

std::string numbered_hosts(Count first, Count end) {
  std::string hosts = numbered_server_name(first);
  if (end > first + 1)
    hosts.replace(hosts.find_first_of("0123456789"), std::string::npos, fmt::format("[{}-{}]", first, end - 1));
  return hosts;
}

// Only the last domain can be odd. This needs no graph.
OddDomains odd_when_packed(const JobShape& shape, const ServerShape& server) {
  const Count ranks = (shape.domains - 1) * shape.max_ranks_per_domain;
  const Count full = ranks / server.accelerators;
  return {{fmt::format("{} has {}", numbered_hosts(full, shape.servers), shape.ranks - ranks)},
          shape.max_ranks_per_domain,
          numbered_hosts(0, full),
          ranks};
}

// The usual domain is the kind that holds the most ranks. A host list takes whole servers, so their size counts too.
OddDomains odd_as_placed(const Placement& placement, const Fabric& fabric, bool keeps_order) {
  const Servers& servers = fabric.servers();
  std::vector<Count> ranks(servers.domain_count());
  std::vector<DomainId> used;
  for (const AcceleratorId accelerator : placement) {
    if (ranks[index(servers.domain_of(accelerator))]++ == 0) used.push_back(servers.domain_of(accelerator));
  }
  if (!keeps_order) std::sort(used.begin(), used.end());
  const auto kind_of = [&](DomainId domain) {
    return std::pair(ranks[index(domain)], Count{servers.accelerators(domain).size()});
  };
  std::vector<std::pair<Count, Count>> kinds;
  for (const AcceleratorId accelerator : placement) kinds.push_back(kind_of(servers.domain_of(accelerator)));
  const std::pair<Count, Count> usual = commonest(kinds);

  OddDomains divided{.usual = usual.first};
  std::vector<std::string> rest;
  std::map<Count, std::pair<Count, std::vector<std::string>>> odd;  // by their ranks: how many, and their servers
  for (const DomainId domain : used) {
    const Count own = ranks[index(domain)];
    if (kind_of(domain) == usual) divided.accelerators += usual.second;
    if (own != usual.first) ++odd[own].first;
    for (const ServerId server : servers.servers(domain)) {
      if (kind_of(domain) == usual) rest.push_back(fabric.name(server));
      if (own != usual.first) odd[own].second.push_back(fabric.name(server));
    }
  }
  divided.hosts = compress_host_list(rest);
  for (const auto& [count, alike] : odd)
    divided.odd.push_back(
        fmt::format("{} {} {}", compress_host_list(alike.second), alike.first == 1 ? "has" : "have", count));
  return divided;
}

}  // namespace

void require_fit(const Algorithm& algorithm, const JobShape& shape, const PlacementSpec& spec,
                 const FabricSpec& hardware, const std::function<Fabric()>& fabric, const Placement& taken) {
  if (algorithm.reduces_in_switches && hardware.coordinates.dimensions() > 0)
    throw bad_fit("job.algorithms", std::string(algorithm.name) + " reduces in switches, and a torus has none");
  if (shape.is_even() || !algorithm.needs_even_domains) return;
  if (spec.groups) {
    throw bad_fit(spec.key + ".groups",
                  fmt::format("{} needs equally many of a group's ranks in each of its servers or scale-up domains",
                              algorithm.name));
  }
  const auto from_graph = [&](const Fabric& built) {
    return odd_as_placed(place(spec, built, taken), built, spec.kind == PlacementSpec::Kind::hosts);
  };
  const bool is_packed = shape.first_ranks.empty() && spec.kind == PlacementSpec::Kind::packed;
  const OddDomains domains = is_packed ? odd_when_packed(shape, hardware.server) : from_graph(fabric());
  const std::string_view noun = domain_noun(hardware.domain_size() > hardware.server.accelerators);
  throw bad_fit(
      "job.algorithms",
      fmt::format("{} needs equally many ranks in each of the job's {}s, but {} ranks lie in {}, with up to {} in one; "
                  "change job.ranks or the placement. Here {} where the others have {}; {}.placement: {{hosts: "
                  "\"{}\"}}{} takes only the others, whole",
                  algorithm.name, noun, format_count(shape.ranks), counted(shape.domains, noun),
                  format_count(shape.max_ranks_per_domain), join(domains.odd, " and "), domains.usual, spec.key,
                  domains.hosts, spec.ranks ? fmt::format(" with {}.ranks: {}", spec.key, domains.accelerators) : ""));
}

}  // namespace fabricheck
