// Lets the passes over a large batch of slots walk through memory in order.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/ids.hpp"

namespace fabricheck {

class MemoryOrder {
 public:
  // Sorts a batch that is a fair part of all the slots. Its slots must differ, and be less than `count`.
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

}  // namespace fabricheck
