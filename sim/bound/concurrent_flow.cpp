#include "sim/bound/concurrent_flow.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "common/text.hpp"
#include "common/tolerances.hpp"
#include "sim/bound/source_flows.hpp"

namespace fabricheck {
namespace {

// A tree costs about its graph's arcs and ten times its vertices.
constexpr double most_tree_work = 2e10, most_sweeps = 1000;
constexpr double most_stored_flows = 0x1p26;

class ConcurrentFlow {
 public:
  ConcurrentFlow(const CapacityGraph& graph, const Demands& demands, const std::function<void(double)>& on_progress)
      : graph_(graph), demands_(demands), on_progress_(on_progress), sources_(demands.sources()), tree_(graph) {
    const double sweeps = most_tree_work / real(sources_.size()) / (graph.arc_count() + 10.0 * graph.size());
    if (sweeps < 1) {
      throw bad_key("bound",
                    fmt::format("traffic from {} over {} is past the limit of its work; leave this key out",
                                counted(sources_.size(), "vertex", "vertices"), counted(graph.arc_count(), "link")));
    }
    most_trees_ = std::floor(std::min(sweeps, most_sweeps)) * real(sources_.size());
  }

  TimeInterval solve(double gap, double floor) {
    const auto is_open = [&] { return upper_ > std::max(lower_, floor) * (1 + gap) && trees_ < most_trees_; };
    const bool has_room = real(sources_.size()) * graph_.size() <= most_stored_flows;
    SourceFlows flows(graph_);
    start(has_room ? &flows : nullptr);

    // A steeper exponential is nearer to the peak, but its steps are shorter. Dense traffic can bear more.
    // More feedback than this makes the loads of a tree swing ever wider.
    constexpr double most_feedback = 5, weight_of_last = 0.4;
    const bool is_dense =
        demands_.listed_pairs() == 0 || 2 * demands_.listed_pairs() > sources_.size() * sources_.size();
    double steepness = 6;
    std::vector<double> mean(graph_.arc_count());
    for (Count sweep = 1; has_room && is_open(); ++sweep) {
      flows.sweep(steepness / flows.peak(), [this] { count_tree(); });
      upper_ = std::min(upper_, flows.peak());
      const double scale = volume_of(flows.lengths());
      for (std::uint32_t arc = 0; arc < graph_.arc_count(); ++arc)
        mean[arc] += (flows.lengths()[arc] / scale - mean[arc]) * (sweep == 1 ? 1 : weight_of_last);
      flows.shift_biases(std::min(steepness / 2, most_feedback) / flows.peak());
      if (sweep % 4 == 2 && is_open()) try_lengths(mean, [] {});
      if (is_dense) steepness = std::min(1.3 * steepness, 60.0);
    }
    if (lower_ == HUGE_VAL) return {lower_, lower_};
    return {lower_, std::max(lower_, upper_),
            best_side_.empty() ? fmt::format("the {} links, taken together", graph_.heaviest_tier(best_lengths_))
                               : graph_.describe_cut(best_side_)};
  }

 private:
  [[nodiscard]] double volume_of(const std::vector<double>& lengths) const {
    return std::inner_product(lengths.begin(), lengths.end(), graph_.capacities.begin(), 0.0);
  }

  void count_tree() { on_progress_(std::min(1.0, ++trees_ / most_trees_)); }

  // Hop counts give the first lower end, and spraying over the shortest paths by their capacities the first upper one.
  void start(SourceFlows* flows) {
    const std::vector<double> hops(graph_.arc_count(), 1);
    std::vector<double> loads(graph_.arc_count());
    try_lengths(hops, [&] {
      tree_.find_near(hops, 0);
      if (flows != nullptr) flows->add_source(tree_, wanted_);
      for (std::size_t place = tree_.order.size() - 1; place > 0; --place) {
        const std::uint32_t vertex = tree_.order[place];
        if (wanted_[vertex] == 0) continue;
        double room = 0;
        for (const std::uint32_t arc : tree_.near[vertex]) room += graph_.capacities[arc];
        const double use = wanted_[vertex] / room;
        for (const std::uint32_t arc : tree_.near[vertex]) {
          loads[arc] += use;
          wanted_[graph_.tails[arc]] += use * graph_.capacities[arc];
        }
      }
    });
    upper_ = std::ranges::max(loads);
  }

  // Calls `on_tree` for each source, with its tree and its demands at hand.
  void try_lengths(const std::vector<double>& lengths, const std::function<void()>& on_tree) {
    // The listed pairs take as long to cut as they are many, so with many of them only some trees are tried.
    const Count stride = 1 + demands_.listed_pairs() / graph_.arc_count();
    double volume = 0;
    for (std::size_t i = 0; i < sources_.size() && lower_ < HUGE_VAL; ++i) {
      tree_.grow(sources_[i], lengths);
      demands_.fill(sources_[i], wanted_);
      for (std::uint32_t vertex = 0; vertex < graph_.size(); ++vertex)
        volume += wanted_[vertex] > 0 ? wanted_[vertex] * tree_.distances[vertex] : 0;
      if (volume == HUGE_VAL) break;
      if (i % stride == 0) try_prefixes();
      on_tree();
      count_tree();
    }
    if (volume / volume_of(lengths) <= lower_ * (1 + tolerance::replay)) return;
    lower_ = volume / volume_of(lengths);
    best_lengths_ = lengths;
    best_side_.clear();
  }

  // The vertices nearest to a source are a likely cut.
  void try_prefixes() {
    const std::vector<double> across = demands_.across_prefixes(tree_.order, tree_.places);
    double capacity = 0;
    std::size_t best = 0;
    for (std::uint32_t place = 0; place + 1 < tree_.order.size(); ++place) {
      for (const std::uint32_t arc : graph_.arcs(tree_.order[place]))
        capacity += tree_.places[graph_.heads[arc]] > place ? graph_.capacities[arc] : -graph_.capacities[arc];
      if (across[place] <= lower_ * capacity * (1 + tolerance::replay)) continue;
      lower_ = across[place] / capacity;
      best = place + 1;
    }
    if (best > 0) best_side_.assign(tree_.order.begin(), tree_.order.begin() + static_cast<std::ptrdiff_t>(best));
  }

  const CapacityGraph& graph_;
  const Demands& demands_;
  const std::function<void(double)>& on_progress_;
  std::vector<std::uint32_t> sources_;
  ShortestTree tree_;
  std::vector<double> wanted_;  // by vertex, from the tree's source
  double lower_ = 0, upper_ = 0, trees_ = 0, most_trees_ = 0;
  std::vector<std::uint32_t> best_side_;  // empty if lengths give the lower end
  std::vector<double> best_lengths_;
};

}  // namespace

TimeInterval least_time(const CapacityGraph& graph, const Demands& demands, double gap, double floor,
                        const std::function<void(double)>& on_progress) {
  if (demands.sources().empty()) return {};
  if (graph.arc_count() == 0) return {HUGE_VAL, HUGE_VAL};
  return ConcurrentFlow(graph, demands, on_progress).solve(gap, floor);
}

}  // namespace fabricheck
