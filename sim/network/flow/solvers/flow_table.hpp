// The sizes and paths of the flows that a bandwidth solver drains.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/ids.hpp"
#include "common/instant.hpp"
#include "common/large_vector.hpp"
#include "common/prefetch.hpp"

namespace fabricheck {

using FlowId = std::uint32_t;

// A flow's id is used again once the flow has ended.
class FlowTable {
 public:
  // Every flow's size is a whole number of bytes divided by a divisor of `grain`.
  explicit FlowTable(std::uint32_t grain = 1) : grain_(grain) {}

  // Returns the first of the new slots.
  FlowId add_slots(std::size_t count) {
    const FlowId first = size();
    flows_.reserve(first + count);
    for (std::size_t i = 0; i < count; ++i) flows_.push_back({0, narrow(links_.size() + i * reserved_hops), 0});
    rooms_.resize(flows_.size(), reserved_hops);
    links_.resize(links_.size() + count * reserved_hops);
    return first;
  }

  void set_bytes(FlowId id, double bytes) { flows_[id].bytes = bytes; }

  // No solver lets the flow go faster than this.
  void set_top_rate(FlowId id, double rate) {
    top_rates_.resize(flows_.size(), never);
    top_rates_[id] = rate;
  }

  // A path has at least one link.
  void set_path(FlowId id, std::span<const LinkId> links, std::span<const double> shares) {
    Flow& flow = flows_[id];
    if (links.size() > reserved_hops && links.size() > rooms_[id]) move_to_larger_room(id, links.size());
    flow.length = narrow(links.size());
    LinkId* const room = &links_[flow.first];
    for (std::size_t i = 0; i < reserved_hops; ++i) room[i] = links[i < links.size() ? i : 0];
    for (std::size_t i = reserved_hops; i < links.size(); ++i) room[i] = links[i];
    is_split_ |= !shares.empty();
    if (!is_split_) return;
    shares_.resize(links_.size(), 1);
    for (std::size_t i = 0; i < links.size(); ++i) shares_[flow.first + i] = shares.empty() ? 1 : shares[i];
  }

  [[nodiscard]] std::uint32_t size() const { return narrow(flows_.size()); }
  [[nodiscard]] std::uint32_t grain() const { return grain_; }
  [[nodiscard]] double bytes(FlowId id) const { return flows_[id].bytes; }
  [[nodiscard]] double top_rate(FlowId id) const { return id < top_rates_.size() ? top_rates_[id] : never; }

  // A hop is one flow on one link. Hops are numbered through the table, so that a solver can keep state for each.
  [[nodiscard]] IdRange<std::uint32_t> hops(FlowId id) const {
    return {flows_[id].first, flows_[id].first + flows_[id].length};
  }
  [[nodiscard]] std::uint32_t hop_count() const { return narrow(links_.size()); }
  [[nodiscard]] LinkId link(std::uint32_t hop) const { return links_[hop]; }
  [[nodiscard]] double share(std::uint32_t hop) const { return is_split_ ? shares_[hop] : 1; }

  [[nodiscard]] std::span<const LinkId> links(FlowId id) const {
    return {&links_[flows_[id].first], flows_[id].length};
  }

  // Empty as long as no flow has been split.
  [[nodiscard]] std::span<const double> shares(FlowId id) const {
    return is_split_ ? std::span(shares_).subspan(flows_[id].first, flows_[id].length) : std::span<const double>();
  }

  // Calls visit(hop, link, share) along the flow's path. This is the loop in which replays spend their time.
  template <class Visit>
  [[gnu::always_inline]] void for_each_hop(FlowId id, Visit visit) const {
    const LinkId* const links = links_.data();
    const std::size_t first = flows_[id].first;
    const std::size_t last = first + flows_[id].length;
    if (is_split_) [[unlikely]] {
      for (std::size_t hop = first; hop != last; ++hop) visit(narrow(hop), index(links[hop]), shares_[hop]);
      return;
    }
    std::size_t hop = first;
    do {
      visit(narrow(hop), index(links[hop]), 1.0);
    } while (++hop != last);
  }

  // Fetches an array's records for the flow's first six links. A shorter path is padded with its first link, which
  // saves a loop.
  template <class Record>
  void prefetch_by_link(FlowId id, const Record* records) const {
    const LinkId* const room = &links_[flows_[id].first];
    for (std::size_t i = 0; i < reserved_hops; ++i) prefetch_memory(records + index(room[i]));
  }

  [[nodiscard]] bool fits_in_cache() const { return flows_.size() <= records_that_fit_in_cache; }
  void prefetch(FlowId id) const {
    prefetch_memory(&flows_[id]);
    prefetch_memory(&links_[std::size_t{id} * reserved_hops]);
  }

 private:
  struct Flow {
    double bytes = 0;
    std::uint32_t first = 0, length = 0;
  };

  static constexpr std::uint32_t reserved_hops = 6;  // the links of a path over three tiers

  // The old room is not used again. Growing by half keeps that waste in proportion.
  void move_to_larger_room(FlowId id, std::size_t length) {
    const std::size_t room = std::max(length, std::size_t{rooms_[id]} * 3 / 2);
    if (links_.size() + room >= none)
      throw unfinished("the paths of the flows under way are past the limit of 2^32 links");
    flows_[id].first = narrow(links_.size());
    rooms_[id] = narrow(room);
    links_.resize(links_.size() + room);
  }

  std::uint32_t grain_;
  LargeVector<Flow> flows_;
  std::vector<std::uint32_t> rooms_;
  LargeVector<LinkId> links_;
  std::vector<double> shares_;     // empty until a flow is split
  std::vector<double> top_rates_;  // empty until a flow has one
  bool is_split_ = false;
};

}  // namespace fabricheck
