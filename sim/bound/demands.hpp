// A traffic matrix between the vertices of a graph, in bytes. What stays within a vertex is left out.
#pragma once

#include "sim/bound/graph.hpp"

namespace fabricheck {

class Demands {
 public:
  explicit Demands(const CapacityGraph& graph) : graph_(graph), pairs_(graph.size()), memberships_(graph.size()) {}

  // It is quickest if a sender's messages come together.
  void add(AcceleratorId from, AcceleratorId to, double bytes);

  // Each member sends so many bytes to each other one. This is never written out.
  void add_all_to_all(std::span<const AcceleratorId> members, double bytes);

  // Call it after the last of those.
  void finish() { flush(); }

  [[nodiscard]] std::vector<std::uint32_t> sources() const;
  [[nodiscard]] Count listed_pairs() const { return listed_pairs_; }

  // Sets what the source sends to each vertex.
  void fill(std::uint32_t source, std::vector<double>& bytes) const;

  // For each i, the most that crosses in one direction between the first i + 1 of these vertices and all the others.
  // `places` gives each vertex's position among them, or `none`.
  [[nodiscard]] std::vector<double> across_prefixes(std::span<const std::uint32_t> order,
                                                    std::span<const std::uint32_t> places) const;

  // For each vertex, the more of what it sends and what it receives.
  [[nodiscard]] std::vector<double> through_vertices() const;

 private:
  struct Amount {
    std::uint32_t of;
    double value;
  };
  struct Group {
    std::vector<Amount> members;  // how many are at each vertex
    double size, bytes;
  };

  void flush();

  const CapacityGraph& graph_;
  std::vector<std::vector<Amount>> pairs_;        // by source, the bytes for each destination
  std::vector<std::vector<Amount>> memberships_;  // by vertex, its members of each group
  std::vector<Group> groups_;
  Count listed_pairs_ = 0;

  // The sums of one source, until another comes.
  std::uint32_t open_source_ = none;
  std::vector<double> open_sums_ = std::vector<double>(graph_.size());
};

}  // namespace fabricheck
