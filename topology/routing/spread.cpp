#include "topology/routing/spread.hpp"

#include <algorithm>

#include "common/tolerances.hpp"

namespace fabricheck {

void Spread::append_to(Path& path, const Network& network) const {
  for (const auto& [link, share] : shares)
    path.add_share(network, link, std::fabs(share - 1) < tolerance::rounding ? 1 : share);
  path.latency += latency;
}

double Spreader::add(RouteState& route, std::span<const Position> starts, double share, Split split) {
  double longest = 0;
  for (const Position& start : starts) branches_.push_back({start, share, 0});
  for (; !branches_.empty(); branches_.swap(next_)) {
    next_.clear();
    for (const Branch& branch : branches_) {
      longest = std::max(longest, branch.latency);
      if (!route.has_arrived(branch.position)) divide(route, branch, split);
    }
    if (next_.size() > 1) merge_next();
  }
  return longest;
}

void Spreader::add(const Spread& part, double share) {
  for (const auto& [link, own] : part.shares) load(link, own * share);
}

Spread Spreader::take(double latency) {
  Spread spread{shares_, latency};
  for (const auto& [link, share] : shares_) entry_of_[index(link)] = none;
  shares_.clear();
  return spread;
}

// Where no hop in order is live, any other is taken.
void Spreader::divide(RouteState& route, const Branch& branch, Split split) {
  const Choices& choices = route.choices(branch.position);
  hops_.clear();
  for (std::uint32_t i = 0; i < choices.size(); ++i) {
    if (split == Split::in_order && i == choices.in_order && !hops_.empty()) break;
    if (split != Split::by_max_flow && network_.bundles.size_at(choices.link(i)) == 0) continue;
    if (!network_.may_lack_paths || route.is_live(choices[i])) hops_.emplace_back(choices[i], 1);
  }
  if (split == Split::by_max_flow && hops_.size() > 1) weigh_by_max_flow(route);
  double sum = 0;
  for (const auto& [hop, weight] : hops_) sum += weight * network_.bundles.size_at(hop.link);
  for (auto [hop, weight] : hops_) {
    const std::uint32_t size = network_.bundles.size_at(hop.link);
    if (size == 0) continue;
    hop.next.at = network_.bundles.first_alike(hop.next.at);
    const double latency = hop.link == no_link ? 0 : network_.fabric.link_class(hop.link).latency().seconds;
    next_.push_back({hop.next, branch.share * (weight * size / sum), branch.latency + latency});
    if (hop.link != no_link) load(hop.link, branch.share * weight / sum);
  }
}

// A hop that only chooses a global cable can carry what that cable can.
void Spreader::weigh_by_max_flow(RouteState& route) {
  if (!max_flows_) max_flows_.emplace(network_);
  const auto capacity_of = [this](const NextHop& hop) {
    return network_.capacity(hop.link != no_link ? hop.link : hop.next.global_link);
  };
  std::ranges::stable_sort(hops_, {}, [](const auto& hop) { return hop.first.next; });
  for (auto first = hops_.begin(), last = first; first != hops_.end(); first = last) {
    double together = 0;
    for (; last != hops_.end() && last->first.next == first->first.next; ++last) together += capacity_of(last->first);
    const auto is_listed = [this](const auto& hop) { return network_.bundles.size_at(hop.first.link) > 0; };
    const double flow = std::any_of(first, last, is_listed) ? max_flows_->from(route, first->first.next, together) : 0;
    for (auto hop = first; hop != last; ++hop) hop->second = flow * (capacity_of(hop->first) / together);
  }
}

void Spreader::load(LinkId link, double share) {
  std::uint32_t& entry = entry_of_[index(link)];
  if (entry == none) {
    entry = narrow(shares_.size());
    shares_.emplace_back(link, 0);
  }
  shares_[entry].second += share;
}

// Branches that meet go on as one.
void Spreader::merge_next() {
  std::ranges::stable_sort(next_, {}, &Branch::position);
  std::size_t kept = 0;
  for (const Branch& branch : next_) {
    if (kept == 0 || next_[kept - 1].position != branch.position) {
      next_[kept++] = branch;
      continue;
    }
    Branch& same = next_[kept - 1];
    same = {same.position, same.share + branch.share, std::max(same.latency, branch.latency)};
  }
  next_.resize(kept);
}

}  // namespace fabricheck
