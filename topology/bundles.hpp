// The links that `spray` always loads alike, so that one can stand for all of them.
//
// - Two switches are *alike* if neither has endpoints and, for each kind of cable, they have equally many to each
//   set of switches that are alike. Every sprayed flow then sends equally much through each.
// - A *bundle* is all the links of one kind from one such set to another. Its *first* link is the lowest, and leaves
//   the first switch of its set.
//
// For example, take 4 leaves under 8 spines. The spines are alike, so each leaf's uplinks are one bundle, and a path
// between leaves has two links instead of 16. If the cable from leaf 0 to spine 5 dies, that spine is like no other.
// Each leaf then has two bundles: its link to spine 5, and the other seven.
#pragma once

#include <span>
#include <vector>

#include "topology/fabric.hpp"

namespace fabricheck {

class Bundles {
 public:
  // Every link is a bundle of its own.
  Bundles() = default;

  // It routes nothing. A fabric with groups gets no bundles, since its paths depend on more than the graph.
  Bundles(const Fabric& fabric, std::span<const double> capacities);

  // The first of the switches that are like this one.
  [[nodiscard]] VertexId first_alike(VertexId vertex) const {
    return first_alike_.empty() ? vertex : first_alike_[index(vertex)];
  }

  // The links in the bundle if this one is its first, and otherwise 0.
  [[nodiscard]] std::uint32_t size_at(LinkId link) const {
    return index(link) < sizes_.size() ? sizes_[index(link)] : 1;
  }

  // Calls `visit` for the first link of a bundle, and then for the others.
  template <class Visit>
  void for_each_member(LinkId first, Visit visit) const {
    for (LinkId link = first; link != no_link; link = index(link) < next_.size() ? next_[index(link)] : no_link)
      visit(link);
  }

 private:
  std::vector<VertexId> first_alike_;
  std::vector<std::uint32_t> sizes_;
  std::vector<LinkId> next_;  // in its bundle
};

}  // namespace fabricheck
