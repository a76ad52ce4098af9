// The reference for the solvers: max-min fairness written for plainness, with no code from the product.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace fabricheck::test {

struct PlainFlow {
  std::vector<std::uint32_t> links;
  double bytes = 0;
  double start = 0;  // when it begins to drain, after any latency
  double top_rate = HUGE_VAL;
};

struct Traffic {
  std::vector<double> capacities;
  std::vector<PlainFlow> flows;
};

// The rate of each flow if all of them drain at once.
std::vector<double> max_min_rates(const Traffic& traffic);

// When each flow ends.
std::vector<double> max_min_ends(const Traffic& traffic);

// Up to 24 flows on up to 8 links, or `scale` times as many of both. Many start together or have one size. For
// one seed in three, some have a top rate.
Traffic random_traffic(std::uint64_t seed, std::uint32_t scale = 1);

}  // namespace fabricheck::test
