// Lets the inner loops of a large simulation wait less for memory.
#pragma once

#include <cstddef>

namespace fabricheck {

// With up to this many flows or transfers, prefetching costs more than it saves.
inline constexpr std::size_t records_that_fit_in_cache = 8192;

// Asks memory for something that will soon be needed. Without the empty statement, GCC takes a function that does
// nothing else for one without effect, and drops the calls to it.
inline void prefetch_memory(const void* address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

}  // namespace fabricheck
