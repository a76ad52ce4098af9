// Cables a tree with just the parts that the formula lists, so that any two leaves still have a switch above both.
//
// Terms:
//   share    how many uplinks a switch gets; it is in proportion to the cables below the switch
//   deal     to give the uplinks, one at a time, to the switches above in turn
//   anchor   a switch above that one of the uplinks must reach, whatever the turn
//
// A switch with a small share meets only a few of those above it, so after a plain deal two leaves may have none in
// common. The deal is then repeated with anchors. First the leaves are anchored on as few spines as can take them. If
// that is not enough, those spines are anchored on one core, which always works since a core has a port for every pod.
//
// Example: three servers on two rails, with switches of four ports. The leaves have 2, 2, 1 and 1 endpoints, so their
// shares are 2, 2, 1 and 1, and the formula lists two spines. A plain deal gives leaf2 only spine0 and leaf3 only
// spine1. With anchors all four leaves reach spine0, and the second uplinks of leaf0 and leaf1 go to spine1.
#include <fmt/format.h>

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <numeric>
#include <span>

#include "common/text.hpp"
#include "topology/families/clos/wiring.hpp"

namespace fabricheck {
namespace {

using Counts = std::vector<Count>;
using Uplinks = std::vector<std::vector<std::uint32_t>>;  // for each lower switch, the upper one at each uplink

// `total` uplinks in proportion to the cables below, rounded down; the rest go first to switches that have none.
Counts share_uplinks(const Counts& below, Count down, Count up, Count total) {
  Counts shares;
  for (const Count cables : below) shares.push_back(cables * up / down);
  Count left = total - std::accumulate(shares.begin(), shares.end(), Count{0});
  std::vector<std::size_t> order(below.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(shares[a] == 0, below[a] * up % down) > std::pair(shares[b] == 0, below[b] * up % down);
  });
  for (const std::size_t i : order) {
    if (left > 0 && shares[i] < up) {
      ++shares[i];
      --left;
    }
  }
  return shares;
}

// A switch without an uplink takes one from the switch that has most. There must be enough for all.
void leave_none_without(std::span<Count> shares) {
  for (Count& share : shares) {
    if (share > 0) continue;
    --*std::max_element(shares.rbegin(), shares.rend());
    ++share;
  }
}

// Deals to the upper switches from `first` on, which have `room` ports each. Adds to their `loads`. `anchors` has, for
// each lower switch, the upper one that it must reach, counted from `first`, or `none`.
void deal(std::span<const Count> shares, std::span<const std::uint32_t> anchors, std::uint32_t first,
          std::span<Count> loads, Count room, Uplinks& uplinks) {
  for (const std::uint32_t anchor : anchors) {
    if (anchor != none) ++loads[anchor];
  }
  std::uint32_t next = 0;
  for (std::size_t lower = 0; lower < shares.size(); ++lower) {
    std::vector<std::uint32_t>& own = uplinks.emplace_back();
    if (anchors[lower] != none) own.push_back(first + anchors[lower]);
    for (std::size_t passed = 0; own.size() < shares[lower]; next = (next + 1) % narrow(loads.size()), ++passed) {
      if (loads[next] == room || (next == anchors[lower] && passed < loads.size())) continue;
      ++loads[next];
      own.push_back(first + next);
    }
    std::rotate(own.begin(), std::min_element(own.begin(), own.end()), own.end());
  }
}

enum class Anchored { nothing, leaves, leaves_and_spines };

struct Layout {
  Uplinks from_leaves, from_spines;
};

// There must be an uplink for every leaf. The formula then has one for every spine too.
Layout lay_out(const ClosShape& shape, const UpperTiers& parts, const Counts& below, Anchored anchored) {
  Layout layout;
  Counts shares = share_uplinks(below, shape.leaf.down, shape.leaf.up, parts.leaf_spine_links);
  Counts spine_loads(parts.spines);

  // Full pods are as in even wiring. What remains of the leaves and the spines makes the last pod.
  const auto full_leaves = static_cast<Count>(std::count(below.begin(), below.end(), shape.leaf.down));
  Count full_pods = shape.tiers == 3 ? full_leaves / shape.spine.down : 0;
  const auto rest_lacks_uplinks = [&] {
    const Count leaves_in_pods = full_pods * shape.spine.down;
    return parts.leaf_spine_links - leaves_in_pods * shape.leaf.up < below.size() - leaves_in_pods;
  };
  while (rest_lacks_uplinks()) --full_pods;
  for (Count pod = 0; pod <= full_pods; ++pod) {
    const bool is_last = pod == full_pods;
    const std::span leaves =
        std::span(shares).subspan(pod * shape.spine.down, is_last ? std::dynamic_extent : shape.spine.down);
    const std::span spines =
        std::span(spine_loads).subspan(pod * shape.leaf.up, is_last ? std::dynamic_extent : shape.leaf.up);
    leave_none_without(leaves);
    std::vector<std::uint32_t> anchors(leaves.size(), none);
    if (is_last && anchored != Anchored::nothing) {
      for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) anchors[leaf] = narrow(leaf / shape.spine.down);
    }
    deal(leaves, anchors, narrow(pod * shape.leaf.up), spines, shape.spine.down, layout.from_leaves);
  }
  if (shape.tiers == 2) return layout;

  shares = share_uplinks(spine_loads, shape.spine.down, shape.spine.up, parts.spine_core_links);
  leave_none_without(shares);
  std::vector<std::uint32_t> anchors(parts.spines, none);
  if (anchored == Anchored::leaves_and_spines) {
    for (const std::vector<std::uint32_t>& spines : layout.from_leaves) anchors[spines.front()] = 0;
  }
  Counts core_loads(parts.cores);
  deal(shares, anchors, 0, core_loads, shape.core.down, layout.from_spines);
  return layout;
}

// Whether any two leaves have a switch above both.
bool joins_all_leaves(const Layout& layout, const UpperTiers& parts) {
  using Set = boost::dynamic_bitset<>;
  std::vector<Set> above_spine(parts.spines, Set(parts.cores));
  for (std::size_t spine = 0; spine < layout.from_spines.size(); ++spine) {
    for (const std::uint32_t core : layout.from_spines[spine]) above_spine[spine].set(core);
  }
  struct Leaf {
    Set spines, cores;
  };
  std::vector<Leaf> kinds;  // neighbours that are cabled alike count once
  for (const std::vector<std::uint32_t>& spines : layout.from_leaves) {
    Leaf leaf{Set(parts.spines), Set(parts.cores)};
    for (const std::uint32_t spine : spines) {
      leaf.spines.set(spine);
      leaf.cores |= above_spine[spine];
    }
    if (!kinds.empty() && kinds.back().spines == leaf.spines) continue;
    for (const Leaf& other : kinds) {
      if (!leaf.cores.intersects(other.cores) && !leaf.spines.intersects(other.spines)) return false;
    }
    kinds.push_back(std::move(leaf));
  }
  return true;
}

// Returns the upper switches.
std::vector<Lower> build_tier(FabricBuilder& builder, const std::vector<Lower>& lowers, Count down,
                              const Uplinks& uplinks, Role role, Count count) {
  std::vector<Lower> uppers;
  for (Count i = 0; i < count; ++i) uppers.push_back({builder.add_switch(role)});
  for (std::size_t lower = 0; lower < uplinks.size(); ++lower) {
    std::uint32_t port = narrow(down);
    for (const std::uint32_t upper : uplinks[lower]) {
      builder.connect({lowers[lower].vertex, ++port}, {uppers[upper].vertex, narrow(++uppers[upper].cables_below)},
                      role == spine_switch ? leaf_spine_cable : spine_core_cable);
    }
  }
  return uppers;
}

}  // namespace

void wire_minimally(FabricBuilder& builder, const ClosShape& shape, const std::vector<Lower>& leaves) {
  const UpperTiers parts = upper_tiers_by_formula(shape);
  if (parts.leaf_spine_links < leaves.size()) {
    throw bad_fit(
        "fabric.wiring",
        fmt::format("the formula lists {} for {}, so some leaf would have no uplink; use wiring: even",
                    counted(parts.leaf_spine_links, "leaf-spine link"), counted(leaves.size(), "leaf", "leaves")));
  }
  Counts below;
  for (const Lower& leaf : leaves) below.push_back(leaf.cables_below);

  Layout layout;
  for (const Anchored anchored : {Anchored::nothing, Anchored::leaves, Anchored::leaves_and_spines}) {
    layout = lay_out(shape, parts, below, anchored);
    if (joins_all_leaves(layout, parts)) break;
  }
  const std::vector<Lower> spines =
      build_tier(builder, leaves, shape.leaf.down, layout.from_leaves, spine_switch, parts.spines);
  build_tier(builder, spines, shape.spine.down, layout.from_spines, core_switch, parts.cores);
}

}  // namespace fabricheck
