// A routing of a traffic matrix, as sparse flows from each source, and the steps that make it better.
//
// An arc's length is exp(bias + steepness x use) over its capacity, where its use is its load over its capacity. Flow
// moves from long paths to short ones, which lowers the sum of those exponentials, and so the peak of the uses.
#pragma once

#include "common/random.hpp"
#include "sim/bound/shortest_tree.hpp"

namespace fabricheck {

class SourceFlows {
 public:
  explicit SourceFlows(const CapacityGraph& graph);

  // Gives the tree's source its first flows, on a few of the near arcs into each vertex.
  void add_source(const ShortestTree& tree, std::vector<double> demands);

  // Improves the flows of every source once, in a drawn order. It calls `on_source` after each.
  void sweep(double steepness, const std::function<void()>& on_source);

  // Makes dearer the arcs that stay above the usual use, so that the peak falls without a greater steepness.
  void shift_biases(double gain);

  // The time that this routing takes.
  [[nodiscard]] double peak() const;
  [[nodiscard]] const std::vector<double>& lengths() const { return lengths_; }

 private:
  struct Source {
    std::uint32_t vertex;
    std::vector<std::uint32_t> arcs{};
    std::vector<double> amounts{};
  };
  // Where one of the two walks has been.
  struct Footprint {
    Count walk = 0;
    std::uint32_t steps = 0;
  };

  std::uint32_t draw(std::size_t count) { return narrow((scramble(++draws_) >> 32U) * count >> 32U); }
  [[nodiscard]] double use_of(std::uint32_t arc) const { return loads_[arc] * slownesses_[arc]; }
  void set_length(std::uint32_t arc);
  void list(std::uint32_t arc);
  void add_flow(std::uint32_t arc, double amount);
  void store(Source& source);
  bool find_paths(std::uint32_t arc);
  void shift_flow();

  const CapacityGraph& graph_;
  ShortestTree tree_;
  std::vector<Source> sources_;
  std::vector<double> slownesses_, loads_, lengths_, biases_;  // by arc; the first is one over the capacity
  double steepness_ = 0, highest_ = 0;                         // the second is the exponent that gives a length of 1

  // The flows of the source whose turn it is.
  std::vector<double> flows_;
  std::vector<std::uint8_t> is_listed_;
  std::vector<std::uint32_t> listed_;
  ArcLists inflows_;

  std::vector<std::uint32_t> long_path_, short_path_;  // between the same two vertices, and last arc first
  std::vector<Footprint> footprints_;
  Count walk_ = 0, draws_ = 0;
};

}  // namespace fabricheck
