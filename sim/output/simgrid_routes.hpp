// The routes of an exported SimGrid platform, and what makes SimGrid share links among them as the replay does.
//
// SimGrid gives a flow a share of a link in inverse proportion to its penalty: its route's latency, plus `weight-S`
// over the bandwidth of each of its links. Each route is padded with links that bring its penalty to 1. They have no
// latency, are never shared, and are at least as fast as the route, so they change nothing else.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "sim/execute/job.hpp"
#include "topology/routing/router.hpp"

namespace fabricheck {

class PlatformRoutes {
 public:
  struct Padding {
    std::size_t number;  // of its link, which a route lists `times` times
    double bandwidth;
    Count times;
  };

  // A small fabric has a route for every pair of accelerators, a large one for the pairs that `jobs` use. Throws if one
  // fixed route cannot stand for a pair's transfers.
  PlatformRoutes(const Network& network, const RoutingSpec& routing, const std::vector<Job>& jobs);

  [[nodiscard]] bool has_all_pairs() const { return has_all_pairs_; }
  [[nodiscard]] std::size_t size() const { return pairs_.size(); }
  [[nodiscard]] double weight() const { return weight_; }
  [[nodiscard]] std::vector<Padding> paddings() const;

  void for_each(const std::function<void(AcceleratorId from, AcceleratorId to, const Path&, const Padding&)>& visit);

 private:
  // What a route's padding depends on.
  struct Kind {
    double latency, seconds_per_byte, rate;
    bool operator<(const Kind& other) const;
  };

  [[nodiscard]] Kind kind_of(const Path& path) const;
  void pad();

  const Network& network_;
  Router router_;
  std::vector<std::pair<AcceleratorId, AcceleratorId>> pairs_;
  bool has_all_pairs_ = false;
  double weight_ = 0;
  std::map<Kind, Padding> paddings_;
};

}  // namespace fabricheck
