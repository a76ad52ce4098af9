#include "sim/network/flow/equal_shares.hpp"

#include <algorithm>
#include <optional>

#include "common/tolerances.hpp"
#include "sim/network/flow/transfer_router.hpp"

namespace fabricheck {
namespace {

bool reaches(double value, double goal) { return value >= goal * (1 - tolerance::step); }

// Adds up, for one link, the most that each rank-channel has on it in any one step. The flows must come rank-channel by
// rank-channel, and for each of those phase by phase.
struct PeakLoadCount {
  double peak_load = 0, own_most = 0, in_step = 0;
  RankChannelId owner = none;
  std::uint32_t step = none;

  void add(RankChannelId flows_owner, std::uint32_t flows_step, double share) {
    if (owner != flows_owner) *this = {peak_load, 0, 0, flows_owner, flows_step};
    if (step != flows_step) *this = {peak_load, own_most, 0, owner, flows_step};
    in_step += share;
    if (in_step <= own_most) return;
    peak_load += in_step - own_most;
    own_most = in_step;
  }
};

// A flow on a link from which it gets its worst time. A flow without bytes needs no link to take just that time.
struct SlowFlow {
  std::uint32_t link;
  RankChannelId from, to;
  double share, bytes, latency, worst_time;
};

using RankChannels = std::vector<bool>;  // a set of them

class EqualShares {
 public:
  struct Step {
    double worst_time = 0;
    std::vector<double> reducing;  // seconds, by rank-channel
  };

  EqualShares(const Network& network, const PlacedSchedule& job, const RoutingSpec& routing)
      : network_(network), job_(job), router_(network, routing), peak_loads_(network.capacities.size(), never) {
    count_peak_loads(&RoutedTransfer::from);
    count_peak_loads(&RoutedTransfer::to);
  }

  [[nodiscard]] const std::vector<Phase>& phases() const { return phases_; }

  // `visit` sees each of the step's transfers too.
  template <class Visit>
  Step time_step(const Phase& phase, Visit visit) {
    const std::size_t count = job_.schedule->dimensions().rank_channels();
    Step step{0, std::vector<double>(count)};
    std::vector<double> longest(count);
    router_.route_step(job_, phase, [&](const RoutedTransfer& transfer) {
      for (const FlowId flow : transfer.flows()) {
        const double time = transfer.latency(flow) + transfer.table().bytes(flow) * seconds_per_byte(transfer, flow);
        for (const RankChannelId end : {transfer.from, transfer.to}) longest[end] = std::max(longest[end], time);
      }
      step.reducing[transfer.to] += transfer.bytes_to_reduce * job_.model.network.gamma;
      visit(transfer);
    });
    for (std::size_t i = 0; i < count; ++i) step.worst_time = std::max(step.worst_time, longest[i] + step.reducing[i]);
    return step;
  }

  // The flows of each link that is critical in the step if they all start together, and may then make someone last.
  std::vector<std::vector<SlowFlow>> candidates(const Phase& phase, const Step& step) {
    std::vector<SlowFlow> flows = slowest_flows(phase, step);
    std::ranges::sort(flows, {}, &SlowFlow::link);
    std::vector<std::vector<SlowFlow>> links;
    for (auto first = flows.begin(), last = first; first != flows.end(); first = last) {
      if (first->link == none) {
        links.push_back({*last++});
        continue;
      }
      double shares = 0;
      bool are_alike = true;
      for (; last != flows.end() && last->link == first->link; ++last) {
        shares += last->share;
        are_alike &= last->bytes == first->bytes && reaches(last->latency, first->latency) &&
                     reaches(first->latency, last->latency);
      }
      if (are_alike && reaches(shares, peak_loads_[first->link])) links.emplace_back(first, last);
    }
    return links;
  }

 private:
  // Lowers each link's peak load to what it is when counted by that end of the transfers.
  void count_peak_loads(RankChannelId RoutedTransfer::*end) {
    std::vector<PeakLoadCount> counts(peak_loads_.size());
    const Schedule::Dimensions& dimensions = job_.schedule->dimensions();
    for (std::uint32_t channel = 0; channel < dimensions.channels; ++channel) {
      for (const Rank rank : IdRange<Rank>(0, dimensions.ranks)) {
        for (const Phase& phase : phases_) {
          const auto count = [&](const RoutedTransfer& transfer) {
            transfer.for_each_link(
                [&](std::uint32_t link, double share) { counts[link].add(transfer.*end, phase.first_step, share); });
          };
          end == &RoutedTransfer::from ? route_sends(channel, phase, rank, std::nullopt, count)
                                       : route_receives(channel, phase, rank, count);
        }
      }
    }
    for (std::size_t link = 0; link < peak_loads_.size(); ++link)
      peak_loads_[link] = std::min(peak_loads_[link], counts[link].peak_load);
  }

  template <class Visit>
  void route_sends(std::uint32_t channel, const Phase& phase, Rank from, std::optional<Rank> only_to, Visit visit) {
    of_sender_.clear();
    job_.schedule->plan(channel, phase.first_step, from, of_sender_);
    for (const Send& send : of_sender_.sends()) {
      if (only_to.value_or(send.to) == send.to) router_.route(job_, channel, from, send, visit);
    }
  }

  template <class Visit>
  void route_receives(std::uint32_t channel, const Phase& phase, Rank to, Visit visit) {
    of_receiver_.clear();
    job_.schedule->plan(channel, phase.first_step, to, of_receiver_);
    const std::span<const Receive> receives = of_receiver_.receives();
    for (auto receive = receives.begin(); receive != receives.end(); ++receive) {
      if (std::ranges::find(receives, receive->from, &Receive::from) == receive)
        route_sends(channel, phase, receive->from, to, visit);
    }
  }

  [[nodiscard]] double seconds_per_byte(std::uint32_t link) const {
    return peak_loads_[link] / network_.capacities[link];
  }

  [[nodiscard]] double seconds_per_byte(const RoutedTransfer& transfer, FlowId flow) const {
    double worst = 0;
    transfer.table().for_each_hop(
        flow, [&](std::uint32_t, std::uint32_t link, double) { worst = std::max(worst, seconds_per_byte(link)); });
    return worst;
  }

  std::vector<SlowFlow> slowest_flows(const Phase& phase, const Step& step) {
    const double most_reducing = *std::ranges::max_element(step.reducing);
    std::vector<SlowFlow> flows;
    router_.route_step(job_, phase, [&](const RoutedTransfer& transfer) {
      for (const FlowId flow : transfer.flows()) {
        const double worst = seconds_per_byte(transfer, flow);
        const double bytes = transfer.table().bytes(flow);
        const double latency = transfer.latency(flow);
        const double time = latency + bytes * worst;
        if (!reaches(time + most_reducing, step.worst_time)) continue;
        if (bytes == 0) flows.push_back({none, transfer.from, transfer.to, 0, 0, latency, time});
        transfer.table().for_each_hop(flow, [&](std::uint32_t, std::uint32_t link, double share) {
          if (bytes > 0 && reaches(seconds_per_byte(link), worst))
            flows.push_back({link, transfer.from, transfer.to, share, bytes, latency, time});
        });
      }
    });
    return flows;
  }

  const Network& network_;
  const PlacedSchedule& job_;
  std::vector<Phase> phases_ = phases_of(*job_.schedule);
  TransferRouter router_;
  Plan of_sender_, of_receiver_;    // kept for their memory
  std::vector<double> peak_loads_;  // by link
};

// The rank-channels that are last to leave the step, given those that were last to enter it.
RankChannels last_after(const EqualShares::Step& step, const std::vector<std::vector<SlowFlow>>& candidates,
                        const RankChannels& last) {
  RankChannels next(last.size());
  for (const std::vector<SlowFlow>& flows : candidates) {
    if (!std::ranges::all_of(flows, [&](const SlowFlow& flow) { return last[flow.from] || last[flow.to]; })) continue;
    for (const SlowFlow& flow : flows) {
      for (const RankChannelId end : {flow.from, flow.to}) {
        if (reaches(flow.worst_time + step.reducing[end], step.worst_time)) next[end] = true;
      }
    }
  }
  return next;
}

}  // namespace

TimeBounds time_bounds(const Network& network, const PlacedSchedule& job, const RoutingSpec& routing,
                       double latest_delay) {
  EqualShares shares(network, job, routing);
  TimeBounds bounds{0, latest_delay};
  std::vector<double> work(network.capacities.size());  // seconds, by link
  for (const Phase& phase : shares.phases()) {
    const auto add_work = [&](const RoutedTransfer& transfer) {
      const double bytes = transfer.table().bytes(transfer.flows()[0]) * phase.steps;
      transfer.for_each_link([&](std::uint32_t link, double share) {
        bounds.least = std::max(bounds.least, work[link] += bytes * share / network.capacities[link]);
      });
    };
    bounds.most += phase.steps * shares.time_step(phase, add_work).worst_time;
  }
  return bounds;
}

bool has_critical_links(const Network& network, const PlacedSchedule& job, const RoutingSpec& routing) {
  EqualShares shares(network, job, routing);
  const Schedule::Dimensions& dimensions = job.schedule->dimensions();
  RankChannels last(dimensions.rank_channels(), true);
  for (const Phase& phase : shares.phases()) {
    const EqualShares::Step step = shares.time_step(phase, [](const RoutedTransfer&) {});
    const std::vector<std::vector<SlowFlow>> candidates = shares.candidates(phase, step);
    last = last_after(step, candidates, last);
    // For the rest of the phase, keep those that hold one another last. A round that drops some uses up one step.
    for (std::uint32_t done = 1; done < phase.steps; ++done) {
      RankChannels kept = last_after(step, candidates, last);
      for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = kept[i] && last[i];
      if (kept == last) break;
      last = std::move(kept);
    }
    std::vector<bool> has_last(dimensions.groups);
    for (RankChannelId i = 0; i < last.size(); ++i) {
      if (last[i]) has_last[dimensions.group_of(i)] = true;
    }
    if (std::ranges::count(has_last, false) > 0) return false;
  }
  return true;
}

}  // namespace fabricheck
