// Keeps the rates of a changing set of flows max-min fair, one link at a time.
//
// - A flow's *rate bound* is the rate that it would get alone: the least of its top rate and the capacities on its
// path.
// - A *shared link* is one that a second flow has joined. Only those get a record, so a flow alone needs no solving.
// - A shared link that is full has a *level*: the rate of the flows that it holds back. Any other has an infinite one.
//
// Each flow runs at the least of its rate bound and the levels on its path. The rates are then max-min fair exactly
// when no link is overfull, and every link with a level is full. A link that breaks this rule is queued. The solver
// takes one that has no level yet, or else the one with the lowest, and finds the level that fills it, given what its
// flows are allowed elsewhere. The changed rates may queue other links, and so it goes on until none is left. This is
// the iteration of explicit-rate protocols (Jose and others, "A distributed algorithm to calculate max-min fair rates
// without per-flow state", 2019), in the order of progressive filling.
//
// For example, links X and Y each carry 12. Flow a crosses X, flow c crosses Y, and flow b crosses both, so both levels
// are 6. Now d starts on X at that level, which overfills X. Its new level is 4, for a, b and d. That leaves room on Y,
// where b is allowed only 4, so Y's level and c's rate rise to 8.
#pragma once

#include <boost/container/small_vector.hpp>
#include <span>
#include <vector>

#include "sim/network/flow/solvers/flow_table.hpp"
#include "sim/network/flow/solvers/max_min/max_min_solver.hpp"

namespace fabricheck {

class MaxMin {
 public:
  MaxMin(const FlowTable& table, std::span<const double> capacities, const MaxMinOptions& options);

  void add(FlowId flow) {
    LinkState* const links = links_.data();
    double bound = table_.top_rate(flow);
    bool meets_others = false;
    table_.for_each_hop(flow, [&](std::uint32_t hop, std::uint32_t id, double share) {
      LinkState& link = links[id];
      bound = std::min(bound, link.capacity / share);
      if (link.flow == idle) {
        link.flow = flow;
        link.hop = hop;
      } else {
        meets_others = true;
      }
    });
    const std::uint32_t first = table_.hops(flow)[0];
    flows_[flow] = {bound, bound, first, first};
    if (meets_others) join_shared_links(flow);
  }

  void remove(FlowId flow) {
    if (flows_[flow].first != flows_[flow].last) return leave_shared_links(flow);
    LinkState* const links = links_.data();
    table_.for_each_hop(flow, [&](std::uint32_t, std::uint32_t id, double) { links[id].flow = idle; });
  }

  // Makes the rates fair again. Returns the flows whose rates it changed, some of them more than once.
  std::span<const FlowId> solve() {
    changed_.clear();
    if (has_queued()) empty_queue();
    return changed_;
  }

  [[nodiscard]] double rate(FlowId flow) const { return flows_[flow].rate; }

  void prefetch_flow(FlowId flow) const { prefetch_memory(&flows_[flow]); }
  void prefetch_links(FlowId flow) const { table_.prefetch_by_link(flow, links_.data()); }

 private:
  struct FlowState {
    double rate = 0, bound = 0;
    std::uint32_t first = 0, last = 0;  // its range of `crossings_`
  };

  // Most links have one flow or none, and so need no more than this.
  static constexpr FlowId idle = none, several = none - 1;
  struct LinkState {
    double capacity = 0;
    FlowId flow = idle;  // its only flow, or one of the two values above
    union {
      std::uint32_t hop = 0;  // of its only flow
      std::uint32_t shared;   // its record, if it has several
    };
  };

  // One flow on one shared link, as the flow sees it and as the link does.
  struct Crossing {
    std::uint32_t shared, place;  // among that link's users
    double share;
  };
  struct User {
    FlowId flow;
    std::uint32_t crossing;
    double share;
  };

  // A shared link's record lasts from when a second flow comes until the last has left. It has two parts, since each
  // change of a rate reads only the first.
  struct alignas(32) Load {
    double excess = 0;           // over the capacity
    double least = 0, most = 0;  // the excess that keeps the rule; any does while the link is queued
    double level = never;
  };
  struct SharedLink {  // NOLINT(bugprone-exception-escape): moving a small_vector does not throw
    double capacity = 0;
    std::uint32_t link = 0;
    boost::container::small_vector<User, 3> users;
  };

  struct Queued {
    double level;
    std::uint32_t shared;
    bool operator<(const Queued& other) const { return level > other.level; }
  };

  // A flow whose rate may follow the level of the link being solved.
  struct Follower {
    FlowId flow;
    double share;
    double allowed;  // by its bound and its other links
  };

  // The link being solved, once its flows are split into followers and others.
  struct Split {
    std::size_t followers = 0;
    double room = 0;    // that the others leave
    double shares = 0;  // of the followers
    double fastest_other = 0;
  };

  void join_shared_links(FlowId flow);
  void leave_shared_links(FlowId flow);
  void start_sharing(std::uint32_t id);
  void add_user(std::uint32_t shared, FlowId flow, double share);

  [[nodiscard]] bool has_queued() const { return !without_level_.empty() || !queue_.empty(); }
  void empty_queue();
  void find_level(std::uint32_t id);
  Split split_at(const SharedLink& shared, double rate);
  double fill(Split split, double highest);
  [[nodiscard]] double allowed_rate(const FlowState& flow) const;
  void set_rate(FlowId flow, double rate);
  void add_load(std::uint32_t shared, double more);
  void queue(std::uint32_t shared);

  const FlowTable& table_;
  double slack_;  // how far from its capacity a full link's load may be, relative to that
  LargeVector<FlowState> flows_;
  LargeVector<LinkState> links_;
  LargeVector<Crossing> crossings_;  // a flow has the room of its hops in the table
  LargeVector<Load> loads_;
  LargeVector<SharedLink> shared_links_;
  std::vector<std::uint32_t> free_shared_links_;

  std::vector<std::uint32_t> without_level_, turn_;  // queued links that have none, and those of them being solved
  std::vector<Queued> queue_;                        // the others, as a heap
  std::vector<Follower> followers_;
  std::vector<FlowId> changed_;
};

}  // namespace fabricheck
