// Spray: one flow, split evenly at each hop over the live links of equal cost. It is an ideal: no packet is reordered
// or queued, and the flow pays the latency of its longest branch.
//
// Its paths list only the first link of each of the network's bundles, which makes a path of thousands of links one of
// six on an intact tree, and of a few more for each fault.
#include <algorithm>

#include "common/tolerances.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {
namespace {

class Spray : public Policy {
 public:
  Spray(const Network& network, const RoutingSpec& /*spec*/) : entry_of_(network.capacities.size(), none) {}

  void extend(RouteState& route, const Congestion& /*congestion*/, Path& path) override {
    // The ranks under one switch often send to the same other switch, one after another.
    const Ends ends{route.start().at, route.destination().last_switch, path.latency};
    if (ends != ends_) spread(route, ends_ = ends);
    for (const auto& [link, share] : loads_)
      path.add_share(route.network(), link, share > 1 - tolerance::rounding ? 1 : share);
    path.latency = longest_;
  }

 private:
  struct Ends {
    VertexId first_switch{none}, last_switch{none};
    double latency = 0;  // before the first

    bool operator==(const Ends&) const = default;
  };

  // The part of the flow that is at a switch, or at any that is like it.
  struct Branch {
    Position position;
    double share, latency;
  };

  void spread(RouteState& route, const Ends& ends) {
    for (const auto& [link, share] : loads_) entry_of_[index(link)] = none;
    loads_.clear();
    longest_ = 0;
    for (branches_ = {{route.start(), 1, ends.latency}}; !branches_.empty(); branches_.swap(next_)) {
      next_.clear();
      for (const Branch& branch : branches_) {
        longest_ = std::max(longest_, branch.latency);
        if (!route.has_arrived(branch.position)) split(route, branch);
      }
      if (next_.size() > 1) merge(next_);
    }
  }

  void split(RouteState& route, const Branch& branch) {
    const Network& network = route.network();
    const Choices& choices = route.choices(branch.position);
    const std::size_t first = next_.size();
    links_.clear();
    double ways = 0;
    for (std::uint32_t i = 0; i < choices.size(); ++i) {
      const LinkId link = choices.link(i);
      const std::uint32_t size = network.bundles.size_at(link);
      if (size == 0 || (network.may_lack_paths && !route.is_live(choices[i]))) continue;
      Position next = choices[i].next;
      next.at = network.bundles.first_alike(next.at);
      next_.push_back({next, real(size),
                       branch.latency + (link == no_link ? 0 : network.fabric.link_class(link).latency().seconds)});
      if (link != no_link) links_.push_back(link);
      ways += size;
    }
    for (std::size_t i = first; i < next_.size(); ++i) next_[i].share = branch.share * (next_[i].share / ways);
    for (const LinkId link : links_) load(link, branch.share / ways);
  }

  void load(LinkId link, double share) {
    std::uint32_t& entry = entry_of_[index(link)];
    if (entry == none) {
      entry = narrow(loads_.size());
      loads_.emplace_back(link, 0);
    }
    loads_[entry].second += share;
  }

  // Branches that meet go on as one.
  static void merge(std::vector<Branch>& branches) {
    std::stable_sort(branches.begin(), branches.end(),
                     [](const Branch& a, const Branch& b) { return a.position < b.position; });
    std::size_t kept = 0;
    for (const Branch& branch : branches) {
      if (kept == 0 || branches[kept - 1].position != branch.position) {
        branches[kept++] = branch;
        continue;
      }
      Branch& same = branches[kept - 1];
      same = {same.position, same.share + branch.share, std::max(same.latency, branch.latency)};
    }
    branches.resize(kept);
  }

  std::vector<Branch> branches_, next_;
  std::vector<LinkId> links_;            // on which one branch goes on
  std::vector<std::uint32_t> entry_of_;  // by link, in `loads_`

  // These hold the last route.
  Ends ends_;
  std::vector<std::pair<LinkId, double>> loads_;
  double longest_ = 0;
};

}  // namespace

PolicyInfo spray_policy() { return {.name = "spray", .make = make_policy<Spray>, .splits_flows = true}; }

}  // namespace fabricheck
