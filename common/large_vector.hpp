// A vector for the engines' largest tables.
#pragma once

#include <cstddef>
#include <vector>

namespace fabricheck {

// Memory that starts on a cache line and, if there is much of it, lies on huge pages where the system grants them.
void* allocate_large(std::size_t bytes);
void free_large(void* memory, std::size_t bytes) noexcept;

template <class T>
struct LargeAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  LargeAllocator() = default;
  template <class Other>
  explicit LargeAllocator(const LargeAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_large(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept { free_large(memory, count * sizeof(T)); }
  bool operator==(const LargeAllocator&) const = default;
};

// For arrays by link or rank that are read in no order. On small pages, each read would first wait for its address to
// be translated.
template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

// In bytes: that of the machine, or the limit of this process if that is lower.
double usable_memory();

}  // namespace fabricheck
