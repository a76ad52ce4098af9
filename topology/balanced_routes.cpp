#include "topology/balanced_routes.hpp"

#include <cmath>

#include "topology/breadth_first.hpp"

namespace fabricheck {
namespace {

// The shortest paths to one switch, and the load that the routes so far put on each link.
class Balancer {
 public:
  Balancer(const Fabric& fabric, std::span<const double> capacities)
      : fabric_(fabric),
        capacities_(capacities),
        senders_(fabric.switches().size()),
        loads_(fabric.network_links().size()),
        costs_(senders_.size()) {
    for (const EndpointId endpoint : IdRange<EndpointId>(0, fabric.endpoints().size()))
      ++senders_[fabric.switch_index(fabric.switch_of(endpoint))];
  }

  void aim_at(VertexId goal) {
    if (!order_.empty() && order_[0] == fabric_.switch_index(goal)) return;
    order_ = {fabric_.switch_index(goal)};
    std::vector<std::uint32_t> hops(senders_.size(), none);
    search_breadth_first(order_, hops, [this](std::uint32_t self, auto visit) {
      for_each_live_link(self, [&visit](LinkId, std::uint32_t other) { visit(other); });
    });
    nearer_.clear();
    firsts_ = {0};
    for (const std::uint32_t self : order_) {
      for_each_live_link(self, [&](LinkId link, std::uint32_t other) {
        if (hops[other] < hops[self]) nearer_.push_back({link, other, 1 / capacities_[index(link)]});
      });
      firsts_.push_back(narrow(nearer_.size()));
    }
  }

  // A link costs what it would carry with this switch's senders, so that of idle links the faster is taken.
  void choose(std::span<std::uint16_t> choices) {
    costs_[order_[0]] = 0;
    for (std::size_t i = 1; i < order_.size(); ++i) {
      double& least = costs_[order_[i]] = HUGE_VAL;
      LinkId best = no_link;
      for (const Hop& hop : std::span(nearer_).subspan(firsts_[i], firsts_[i + 1] - firsts_[i])) {
        const double cost = costs_[hop.to] + (loads_[index(hop.link)] + 1) * hop.seconds_per_byte;
        if (cost < least) std::tie(least, best) = std::tie(cost, hop.link);
      }
      choices[order_[i]] =
          static_cast<std::uint16_t>(index(best) - index(fabric_.links(fabric_.switches()[order_[i]])[0]));
    }
  }

  // Adds one unit from every endpoint, or with a sign of -1 takes it away.
  void load(std::span<const std::uint16_t> choices, double sign) {
    passing_ = senders_;
    for (std::size_t i = order_.size() - 1; i > 0; --i) {
      const LinkId link = fabric_.links(fabric_.switches()[order_[i]])[choices[order_[i]]];
      loads_[index(link)] += sign * passing_[order_[i]];
      passing_[fabric_.switch_index(fabric_.target(link))] += passing_[order_[i]];
    }
  }

 private:
  struct Hop {
    LinkId link;
    std::uint32_t to;
    double seconds_per_byte;
  };

  template <class Visit>
  void for_each_live_link(std::uint32_t self, Visit visit) const {
    for (const LinkId link : fabric_.links(fabric_.switches()[self])) {
      if (!fabric_.is_endpoint(fabric_.target(link)) && capacities_[index(link)] > 0)
        visit(link, fabric_.switch_index(fabric_.target(link)));
    }
  }

  const Fabric& fabric_;
  std::span<const double> capacities_;
  std::vector<double> senders_, loads_, costs_, passing_;
  std::vector<std::uint32_t> order_, firsts_;  // the switches, nearest first, and where the hops of each begin
  std::vector<Hop> nearer_;
};

}  // namespace

BalancedRoutes::BalancedRoutes(const Fabric& fabric, std::span<const double> capacities) {
  constexpr int passes = 3;
  constexpr Count max_entries = Count{1} << 29U;
  const Count switches = fabric.switches().size();
  bool is_too_large = switches * fabric.endpoints().size() > max_entries;
  for (const VertexId vertex : fabric.switches()) is_too_large |= fabric.links(vertex).size() > UINT16_MAX;
  if (is_too_large) {
    throw bad_key("routing.policy",
                  "static routes on this graph need a table, which is past the limit of 2^29 endpoints times switches, "
                  "or of 65,535 ports; write ecmp or spray");
  }
  choices_.resize(switches * fabric.endpoints().size());
  Balancer balancer(fabric, capacities);
  for (int pass = 0; pass < passes; ++pass) {
    for (const EndpointId endpoint : IdRange<EndpointId>(0, fabric.endpoints().size())) {
      const std::span<std::uint16_t> own = std::span(choices_).subspan(index(endpoint) * switches, switches);
      balancer.aim_at(fabric.switch_of(endpoint));
      if (pass > 0) balancer.load(own, -1);
      balancer.choose(own);
      balancer.load(own, 1);
    }
  }
}

}  // namespace fabricheck
