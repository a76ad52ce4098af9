#include "sim/output/simgrid_routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "common/tolerances.hpp"

namespace fabricheck {
namespace {

// All pairs of 256 accelerators make a file of about 10 MB, and of 1,024 one of 150 MB.
constexpr std::uint32_t max_for_all_pairs = 256;
constexpr Count max_routes = Count{1} << 24U;
constexpr double max_padding = 4096;  // links in one route

using Pairs = std::vector<std::pair<AcceleratorId, AcceleratorId>>;

Pairs pairs_of(const std::vector<Job>& jobs) {
  Pairs pairs;
  for (const Job& job : jobs) {
    if (const Traffic* traffic = job.program->traffic.get()) {
      traffic->for_each_pair([&](std::uint32_t from, std::uint32_t to) {
        if (pairs.size() <= 4 * max_routes) pairs.emplace_back(job.accelerators[from], job.accelerators[to]);
      });
    }
    for (std::uint32_t rank = 0; rank < job.program->ranks(); ++rank) {
      for (const OperationList::Partner partner : job.program->list(rank).partners)
        pairs.emplace_back(job.accelerators[rank], job.accelerators[partner.of(rank)]);
    }
    for (const PlacedSchedule& own : job.collectives) {
      const Schedule& schedule = *own.schedule;
      for (std::uint32_t step = 0; step < schedule.dimensions().steps && pairs.size() <= 4 * max_routes;
           step += schedule.repeats(step)) {
        schedule.for_each_send(step, [&](std::uint32_t, Rank from, const Send& send) {
          pairs.emplace_back(own.accelerators[index(from)], own.accelerators[index(send.to)]);
        });
      }
    }
    std::sort(pairs.begin(), pairs.end());
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    if (pairs.size() > max_routes) {
      throw bad_key("job", "the job's pairs are past the limit of 16,777,216 routes in a SimGrid platform");
    }
  }
  return pairs;
}

// Every pair, or nothing if some cannot meet: a full table would let SimGrid go on without a route.
Pairs all_pairs(const Fabric& fabric, Router& router) {
  Pairs pairs;
  const IdRange<AcceleratorId> accelerators(0, fabric.servers().accelerator_count());
  try {
    for (const AcceleratorId from : accelerators) {
      for (const AcceleratorId to : accelerators) {
        if (from != to && !router.route(from, to, 0).links.empty()) pairs.emplace_back(from, to);
      }
    }
  } catch (const Error&) {
    pairs.clear();
  }
  return pairs;
}

const RoutingSpec& with_fixed_routes(const RoutingSpec& routing) {
  const PolicyInfo policy = find_policy(routing);
  if (!policy.watches_load && !policy.splits_flows) return routing;
  throw bad_key("routing.policy", "a SimGrid platform has one fixed route for each pair, so it cannot express " +
                                      routing.policy + "; write static or ecmp" +
                                      (routing.policy == "valiant" ? ", or routing.per: flow" : ""));
}

Error too_many_flows(const Network& network, const RoutingSpec& routing) {
  const std::string limit = "a SimGrid platform has one route for each pair, so it cannot spread a transfer over ";
  if (routing.connections > 1)
    return bad_key("routing.connections", fmt::format("{}{} connections; write 1", limit, routing.connections));
  return bad_key(network.spec.planes > 1 ? "fabric.planes" : "fabric",
                 fmt::format("{}the {} ports of an accelerator. Give each one port, on one plane and at their joint "
                             "link_speed; or keep them, and run with simulation.engine: simgrid",
                             limit, network.fabric.servers().stripes()));
}

}  // namespace

bool PlatformRoutes::Kind::operator<(const Kind& other) const {
  return std::tie(latency, seconds_per_byte, rate) < std::tie(other.latency, other.seconds_per_byte, other.rate);
}

PlatformRoutes::PlatformRoutes(const Network& network, const RoutingSpec& routing, const std::vector<Job>& jobs)
    : network_(network), router_(network, with_fixed_routes(routing)) {
  if (network.fabric.servers().accelerator_count() <= max_for_all_pairs) pairs_ = all_pairs(network.fabric, router_);
  has_all_pairs_ = !pairs_.empty();
  if (!has_all_pairs_) pairs_ = pairs_of(jobs);
  std::erase_if(pairs_, [](const auto& pair) { return pair.first == pair.second; });
  for (const auto& [from, to] : pairs_) {
    if (router_.flows_between(from, to) > 1) throw too_many_flows(network, routing);
    paddings_.try_emplace(kind_of(router_.route(from, to, 0)));
  }
  pad();
}

PlatformRoutes::Kind PlatformRoutes::kind_of(const Path& path) const {
  Kind kind{path.latency, 0, path.rate_bound};
  for (const LinkId link : path.links) kind.seconds_per_byte += 1 / network_.capacity(link);
  return kind;
}

// The penalty is 1 because SimGrid gives that to a route without latency, whatever its links.
void PlatformRoutes::pad() {
  for (const auto& [kind, padding] : paddings_) {
    if (kind.latency >= 1) throw bad_key("fabric", "the latency of a route in a SimGrid platform must be under 1 s");
    const double most = (1 - kind.latency) / kind.seconds_per_byte;
    weight_ = weight_ == 0 ? most : std::min(weight_, most);
  }
  std::size_t number = 0;
  for (auto& [kind, padding] : paddings_) {
    const double missing = (1 - kind.latency) / weight_ - kind.seconds_per_byte;
    if (kind.latency == 0 || missing * weight_ <= tolerance::rounding) continue;
    const double times = std::ceil(missing * kind.rate);
    if (times > max_padding) {
      throw bad_key(
          "fabric",
          "its routes differ in speed by a factor of about 1,000 or more, and a SimGrid platform cannot share "
          "links equally among them; make the slowest cables faster, or dead");
    }
    padding = {number++, times / missing, static_cast<Count>(times)};
  }
}

std::vector<PlatformRoutes::Padding> PlatformRoutes::paddings() const {
  std::vector<Padding> all;
  for (const auto& [kind, padding] : paddings_) {
    if (padding.times > 0) all.push_back(padding);
  }
  return all;
}

void PlatformRoutes::for_each(
    const std::function<void(AcceleratorId from, AcceleratorId to, const Path&, const Padding&)>& visit) {
  for (const auto& [from, to] : pairs_) {
    const Path& path = router_.route(from, to, 0);
    visit(from, to, path, paddings_.at(kind_of(path)));
  }
}

}  // namespace fabricheck
