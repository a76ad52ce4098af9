#include "sim/bound/cuts.hpp"

#include <bit>
#include <cmath>

#include "common/partition.hpp"

namespace fabricheck {
namespace {

constexpr std::int64_t endless_supply = std::int64_t{1} << 62U;
__extension__ using WideUnits = __int128;

}  // namespace

// The unit is as fine as leaves room to multiply by the ranks. Capacities are rounded up, which keeps a bound valid.
Cuts::Cuts(const CapacityGraph& graph, Count most_ranks, std::function<void()> on_pull)
    : graph_(graph),
      on_pull_(std::move(on_pull)),
      flows_(graph.arc_count()),
      supplies_(graph.size()),
      rank_at_(graph.size(), none),
      onward_(graph.size()),
      visits_(graph.size()) {
  double most = std::numeric_limits<double>::min();
  for (std::uint32_t vertex = 0; vertex < graph.size(); ++vertex) most = std::max(most, graph.capacity_of(vertex));
  unit_ = std::ldexp(1, std::ilogb(most) + static_cast<int>(std::bit_width(most_ranks)) - 57);
  capacities_.reserve(graph.arc_count());
  for (const double capacity : graph.capacities) capacities_.push_back(static_cast<Units>(std::ceil(capacity / unit_)));
}

Cuts::Units Cuts::capacity_of(std::uint32_t vertex) const {
  Units sum = 0;
  for (const std::uint32_t arc : graph_.arcs(vertex)) sum += capacities_[arc];
  return sum;
}

void Cuts::begin_round(Units scale) {
  for (const std::uint32_t arc : used_arcs_) flows_[arc] = flows_[graph_.reverses[arc]] = 0;
  used_arcs_.clear();
  scale_ = scale;
}

// Sends what it can along the search's path from the source.
Cuts::Units Cuts::augment(std::uint32_t source, std::uint32_t sink, Units wanted) {
  Units amount = std::min(wanted, supplies_[source]);
  for (std::uint32_t at = source; at != sink && amount > 0; at = graph_.heads[onward_[at]])
    amount = std::min(amount, room(onward_[at]));
  for (std::uint32_t at = source; at != sink && amount > 0; at = graph_.heads[onward_[at]]) {
    const std::uint32_t arc = onward_[at];
    if (flows_[arc] == 0) used_arcs_.push_back(arc);
    flows_[graph_.reverses[arc]] = -(flows_[arc] += amount);
  }
  supplies_[source] -= amount;
  return amount;
}

// One search serves as many supplies as it can. It starts again once it has met one that its path could not empty.
bool Cuts::pull(std::uint32_t sink, Units wanted) {
  on_pull_();
  wanted -= augment(sink, sink, wanted);
  while (wanted > 0) {
    const Units before = wanted;
    reached_.assign(1, sink);
    visits_[sink] = ++visit_;
    bool goes_on = true;
    for (std::size_t next = 0; next < reached_.size() && goes_on; ++next) {
      for (const std::uint32_t arc : graph_.arcs(reached_[next])) {
        const std::uint32_t other = graph_.heads[arc];
        if (visits_[other] == visit_ || capacities_[arc] * scale_ + flows_[arc] == 0) continue;
        visits_[other] = visit_;
        onward_[other] = graph_.reverses[arc];
        reached_.push_back(other);
        if (supplies_[other] == 0) continue;
        wanted -= augment(other, sink, wanted);
        if (wanted == 0) return true;
        goes_on = goes_on && supplies_[other] < endless_supply / 2;
      }
    }
    if (wanted == before) return false;
  }
  return true;
}

// The worst set so far has the capacity `cut` and, in an all-gather, so many senders. A rank that can get all it needs
// is in no worse set's complement, so it becomes an endless supply for those that follow.
CutBound Cuts::worst_cut(Ranks ranks, bool is_gather) {
  const auto count = std::ssize(ranks);
  for (const std::uint32_t rank : ranks) rank_at_[rank] = 0;
  CutBound bound{.side = {ranks[0]}};
  Units cut = capacity_of(ranks[0]);
  Units senders = is_gather ? count - 1 : 1;
  for (std::size_t done = is_gather ? 0 : 1; cut > 0;) {
    begin_round(senders);
    for (std::size_t i = 0; i < ranks.size(); ++i)
      supplies_[ranks[i]] = i < done ? endless_supply : (is_gather ? cut : 0);
    for (; done < ranks.size() && pull(ranks[done], is_gather ? cut * count : cut); ++done)
      supplies_[ranks[done]] = endless_supply;
    if (done == ranks.size()) break;

    bound.side = reached_;
    cut = 0;
    senders = is_gather ? count : 1;
    for (const std::uint32_t vertex : reached_) {
      senders -= is_gather && rank_at_[vertex] != none ? 1 : 0;
      for (const std::uint32_t arc : graph_.arcs(vertex))
        cut += visits_[graph_.heads[arc]] == visit_ ? 0 : capacities_[arc];
    }
  }
  for (const std::uint32_t rank : ranks) std::tie(supplies_[rank], rank_at_[rank]) = std::pair(0, none);
  bound.seconds = real(senders) / real(is_gather ? count : 1) / (real(cut) * unit_);
  return bound;
}

// A round asks whether any k parts have cuts that sum to less than k - 1 times the rate `cuts` / (`parts` - 1). Each
// rank pulls all that it can, joins the ranks that its last search reached, and then supplies that rate. What is left
// of all the supplies is k times the rate less the cuts, for the best parts.
CutBound Cuts::all_reduce(Ranks ranks) {
  CutBound bound{.side = {ranks[0]}, .parts = ranks.size()};
  Units cuts = 0;
  for (std::uint32_t i = 0; i < ranks.size(); ++i) {
    rank_at_[ranks[i]] = i;
    cuts += capacity_of(ranks[i]);
    if (capacity_of(ranks[i]) < capacity_of(bound.side[0])) bound.side = {ranks[i]};
  }
  while (cuts > 0) {
    begin_round(static_cast<Units>(bound.parts - 1));
    for (const std::uint32_t rank : ranks) supplies_[rank] = endless_supply;
    Partition sets(ranks.size());
    CutBound better{.parts = ranks.size()};
    for (std::uint32_t i = 0; i < ranks.size(); ++i) {
      supplies_[ranks[i]] = 0;
      pull(ranks[i], endless_supply);
      supplies_[ranks[i]] = cuts;
      for (const std::uint32_t vertex : reached_) {
        if (rank_at_[vertex] == none || sets.find(rank_at_[vertex]) == sets.find(i)) continue;
        sets.join(i, rank_at_[vertex]);
        --better.parts;
      }
      if (reached_.size() > better.side.size()) better.side = reached_;
    }
    WideUnits left = 0;
    for (const std::uint32_t rank : ranks) left += supplies_[rank];
    if (left == cuts) break;
    cuts = static_cast<Units>((WideUnits{cuts} * better.parts - left) / scale_);
    bound = std::move(better);
  }
  for (const std::uint32_t rank : ranks) std::tie(supplies_[rank], rank_at_[rank]) = std::pair(0, none);
  bound.seconds = 2 * real(bound.parts - 1) / (real(cuts) * unit_);
  return bound;
}

}  // namespace fabricheck
