// Helps the loops over many flows to wait less for memory. Nothing here changes a result.
#pragma once

#include <bit>
#include <span>

#include "sim/network/flow/solvers/engine.hpp"

namespace fabricheck {

// Out of step, batches are tiny. A flow's own records are then fetched when this many others are before it in a
// TimeQueue, and its links' a little later.
inline constexpr std::size_t prefetch_flows_at = 5, prefetch_links_at = 3;

// Sorts batches that are a fair part of all the slots, so that each pass over them walks through memory in order.
class MemoryOrder {
 public:
  // The slots must differ, and be less than `count`.
  void sort(std::vector<std::uint32_t>& slots, std::uint32_t count) {
    if (slots.size() < 256 + count / 64) return;
    words_.assign(count / 64 + 1, 0);
    for (const std::uint32_t slot : slots) words_[slot / 64] |= std::uint64_t{1} << slot % 64;
    auto next = slots.begin();
    for (std::uint32_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1)
        *next++ = i * 64 + narrow(std::countr_zero(word));
    }
  }

 private:
  std::vector<std::uint64_t> words_;
};

// Calls `work` for each flow, in order. A large replay spends its time waiting for memory, so this asks for a flow's
// own records a little ahead, and then for its links', and lets those waits overlap.
template <class FetchFlow, class FetchLinks, class Work>
[[gnu::always_inline]] inline void for_each_prefetched(std::span<const FlowId> flows, const FlowTable& table,
                                                       FetchFlow prefetch_flow, FetchLinks prefetch_links, Work work) {
  constexpr std::size_t ahead = 4;
  if (!table.fits_in_cache()) {
    for (; flows.size() > 2 * ahead; flows = flows.subspan(1)) {
      prefetch_flow(flows[2 * ahead]);
      prefetch_links(flows[ahead]);
      work(flows[0]);
    }
  }
  for (const FlowId flow : flows) work(flow);
}

}  // namespace fabricheck
