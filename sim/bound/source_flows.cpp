#include "sim/bound/source_flows.hpp"

#include <cmath>
#include <numeric>

namespace fabricheck {

SourceFlows::SourceFlows(const CapacityGraph& graph)
    : graph_(graph),
      tree_(graph),
      loads_(graph.arc_count()),
      lengths_(graph.arc_count()),
      biases_(graph.arc_count()),
      flows_(graph.arc_count()),
      is_listed_(graph.arc_count()),
      inflows_(graph),
      footprints_(graph.size()) {
  for (const double capacity : graph.capacities) slownesses_.push_back(1 / capacity);
}

double SourceFlows::peak() const {
  double most = 0;
  for (std::uint32_t arc = 0; arc < graph_.arc_count(); ++arc) most = std::max(most, use_of(arc));
  return most;
}

inline void SourceFlows::set_length(std::uint32_t arc) {
  const double exponent = std::clamp(biases_[arc] + steepness_ * use_of(arc) - highest_, -30.0, 50.0);
  lengths_[arc] = std::exp(static_cast<float>(exponent)) * slownesses_[arc];
}

inline void SourceFlows::list(std::uint32_t arc) {
  if (std::exchange(is_listed_[arc], 1) != 0) return;
  listed_.push_back(arc);
  inflows_.add(graph_.heads[arc], arc);
}

inline void SourceFlows::add_flow(std::uint32_t arc, double amount) {
  list(arc);
  flows_[arc] += amount;
  loads_[arc] += amount;
}

void SourceFlows::store(Source& source) {
  source.arcs.clear();
  source.amounts.clear();
  for (const std::uint32_t arc : listed_) {
    is_listed_[arc] = 0;
    inflows_.clear(graph_.heads[arc]);
    if (flows_[arc] == 0) continue;
    source.arcs.push_back(arc);
    source.amounts.push_back(std::exchange(flows_[arc], 0));
  }
  listed_.clear();
}

// What a vertex needs is cut into pieces, each of which takes the less used of two drawn arcs.
void SourceFlows::add_source(const ShortestTree& tree, std::vector<double> demands) {
  constexpr double pieces_for_an_arc = 4;
  const std::uint32_t source = tree.order[0];
  const double piece =
      std::accumulate(demands.begin(), demands.end(), 0.0) / pieces_for_an_arc / graph_.arcs(source).size();
  for (std::size_t place = tree.order.size() - 1; place > 0; --place) {
    const double needed = demands[tree.order[place]];
    const std::span<const std::uint32_t> near = tree.near[tree.order[place]];
    const auto pieces = static_cast<std::size_t>(std::min(real(near.size()), std::ceil(needed / piece)));
    for (std::size_t i = 0; i < pieces; ++i) {
      std::uint32_t arc = near[pieces == near.size() ? i : draw(near.size())];
      if (const std::uint32_t other = near[draw(near.size())]; pieces < near.size() && use_of(other) < use_of(arc))
        arc = other;
      add_flow(arc, needed / real(pieces));
      demands[graph_.tails[arc]] += needed / real(pieces);
    }
  }
  store(sources_.emplace_back(Source{source}));
}

// Two walks go back from the arc's head, and the one that is further from the source takes the next step. The first
// begins with this arc and follows the largest flows. The second follows the tree or, in half the cases, any near arcs.
// They end where they meet. If the first meets itself instead, it is a cycle, and the second is empty.
bool SourceFlows::find_paths(std::uint32_t arc) {
  const Count on_long = ++walk_;
  const Count on_short = ++walk_;
  const bool keeps_to_tree = draw(2) == 0;
  long_path_.clear();
  short_path_.clear();
  std::uint32_t short_end = graph_.heads[arc];
  footprints_[short_end] = {on_short, 0};
  while (arc != none) {
    long_path_.push_back(arc);
    const std::uint32_t long_end = graph_.tails[arc];
    const Footprint met = std::exchange(footprints_[long_end], {on_long, narrow(long_path_.size())});
    if (met.walk == on_short || met.walk == on_long) {
      short_path_.resize(met.walk == on_short ? met.steps : 0);
      if (met.walk == on_long) long_path_.erase(long_path_.begin(), long_path_.begin() + met.steps);
      return true;
    }
    while (tree_.places[short_end] > tree_.places[long_end]) {
      const std::span<const std::uint32_t> near = tree_.near[short_end];
      short_path_.push_back(keeps_to_tree || near.size() < 2 ? tree_.parents[short_end] : near[draw(near.size())]);
      short_end = graph_.tails[short_path_.back()];
      const Footprint other = std::exchange(footprints_[short_end], {on_short, narrow(short_path_.size())});
      if (other.walk != on_long) continue;
      long_path_.resize(other.steps);
      return true;
    }
    arc = none;
    for (const std::uint32_t inflow : inflows_[long_end])
      arc = flows_[inflow] > (arc == none ? 0 : flows_[arc]) ? inflow : arc;
  }
  return false;  // the flow was what rounding had left
}

// One step of Newton's method on the logarithm of the paths' ratio, which is nearly linear in the amount.
void SourceFlows::shift_flow() {
  struct Sums {
    double length = 0, slope = 0, least_flow = HUGE_VAL, most_slowness = 0;
  };
  const auto sums_of = [this](const std::vector<std::uint32_t>& path) {
    Sums sums;
    for (const std::uint32_t arc : path) {
      sums = {sums.length + lengths_[arc], sums.slope + lengths_[arc] * slownesses_[arc],
              std::min(sums.least_flow, flows_[arc]), std::max(sums.most_slowness, slownesses_[arc])};
    }
    return sums;
  };
  constexpr double worth_a_step = 1.0001, most_exponent = 2;
  const Sums from = sums_of(long_path_);
  const Sums to = sums_of(short_path_);
  if (from.length <= to.length * worth_a_step) return;
  double amount = from.least_flow;
  if (!short_path_.empty()) {
    const double step = std::log(from.length / to.length) / (from.slope / from.length + to.slope / to.length);
    amount = std::min(amount, std::min(step, most_exponent / to.most_slowness) / steepness_);
  }
  for (const auto& [path, change] : {std::pair(&long_path_, -amount), std::pair(&short_path_, amount)}) {
    for (const std::uint32_t arc : *path) {
      add_flow(arc, change);
      set_length(arc);
    }
  }
}

void SourceFlows::sweep(double steepness, const std::function<void()>& on_source) {
  constexpr double slack = 0.2;
  steepness_ = steepness;
  highest_ = -HUGE_VAL;
  for (std::uint32_t arc = 0; arc < graph_.arc_count(); ++arc)
    highest_ = std::max(highest_, biases_[arc] + steepness * use_of(arc));
  for (std::uint32_t arc = 0; arc < graph_.arc_count(); ++arc) set_length(arc);
  for (std::size_t i = sources_.size(); i > 1; --i) std::swap(sources_[i - 1], sources_[draw(i)]);
  for (Source& source : sources_) {
    tree_.grow(source.vertex, lengths_);
    tree_.find_near(lengths_, slack);
    for (std::size_t i = 0; i < source.arcs.size(); ++i) {
      list(source.arcs[i]);
      flows_[source.arcs[i]] = source.amounts[i];
    }
    for (const std::uint32_t arc : source.arcs) {
      if (flows_[arc] > 0 && arc != tree_.parents[graph_.heads[arc]] && find_paths(arc)) shift_flow();
    }
    store(source);
    on_source();
  }
}

void SourceFlows::shift_biases(double gain) {
  constexpr double least_bias = -8;
  const double usual = std::inner_product(lengths_.begin(), lengths_.end(), loads_.begin(), 0.0) /
                       std::inner_product(lengths_.begin(), lengths_.end(), graph_.capacities.begin(), 0.0);
  for (std::uint32_t arc = 0; arc < graph_.arc_count(); ++arc)
    biases_[arc] = std::max(least_bias, biases_[arc] + gain * (use_of(arc) - usual));
}

}  // namespace fabricheck
