#include "sim/network/flow/shared_port.hpp"

#include <algorithm>

namespace fabricheck {
namespace {

// The latency of the transfer's slowest flow. The links are left as they were found.
double latency_between(AcceleratorId from, AcceleratorId to, std::span<const AcceleratorId> relays, Router& router) {
  double latency = 0;
  for (std::uint32_t flow = 0; flow < router.flows_between(from, to); ++flow) {
    const Path& path = router.route(from, to, flow, relays);
    latency = std::max(latency, path.latency);
    router.release(path);
  }
  return latency;
}

}  // namespace

void SharedPort::add(double latency) {
  ++by_latency_[latency];
  ++transfers_;
}

// After each latency the port still has to carry every transfer that has waited so long, and it never idles while it
// has one. No transfer gets less than an equal share, or drains faster than alone.
double SharedPort::time_of(double latency, double draining) const {
  double all_drained = latency + draining;
  Count waiting = transfers_;
  for (const auto& [start, transfers] : by_latency_) {
    all_drained = std::max(all_drained, start + real(waiting) * draining);
    waiting -= transfers;
  }
  return std::min(all_drained, latency + real(transfers_) * draining);
}

const SharedPort& SharedPorts::of(const PlacedSchedule& job, Rank from, bool in_domain, Router& router) {
  auto& by_rank = ports_[&job];
  by_rank.resize(job.schedule->dimensions().ranks);
  SharedPort& port = by_rank[index(from)].at(in_domain ? 1 : 0);
  if (!port.is_empty()) return port;
  Plan plan;
  job.schedule->plan(0, 0, from, plan);
  for (const Send& send : plan.sends()) {
    if (send.in_domain != in_domain) continue;
    try {
      port.add(latency_between(job.accelerators[index(from)], job.accelerators[index(send.to)], job.relays, router));
    } catch (const Error&) {
      // The replay names the ranks that cannot meet, when it comes to their transfer.
    }
  }
  return port;
}

}  // namespace fabricheck
