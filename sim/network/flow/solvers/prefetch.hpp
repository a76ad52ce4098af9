// Helps the loops over many flows to wait less for memory. Nothing here changes a result.
#pragma once

#include <span>

#include "sim/network/flow/solvers/flow_table.hpp"

namespace fabricheck {

// Out of step, batches are tiny. A flow's own records are then fetched when this many others are before it in a
// TimeQueue, and its links' a little later.
inline constexpr std::size_t prefetch_flows_at = 5, prefetch_links_at = 3;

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
