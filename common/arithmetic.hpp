// Counts, and the integer arithmetic on them that must not overflow.
#pragma once

#include <bit>
#include <cstdint>

#include "common/error.hpp"

#include "common/invariant.hpp"

namespace fabricheck {

using Count = std::uint64_t;

constexpr Count ceil_div(Count a, Count b) { return a / b + (a % b != 0 ? 1 : 0); }

// ceil(log2 n), and 0 for n <= 1.
constexpr std::uint32_t ceil_log2(Count n) { return n <= 1 ? 0 : static_cast<std::uint32_t>(std::bit_width(n - 1)); }

constexpr std::uint32_t reverse_bits(std::uint32_t n) {
  n = (n & 0x55555555U) << 1U | (n >> 1U & 0x55555555U);
  n = (n & 0x33333333U) << 2U | (n >> 2U & 0x33333333U);
  n = (n & 0x0f0f0f0fU) << 4U | (n >> 4U & 0x0f0f0f0fU);
  return __builtin_bswap32(n);
}

// ceil(a b / c), exact even where a b needs more than 64 bits.
inline Count ceil_mul_div(Count a, Count b, Count c) {
  __extension__ using Wide = unsigned __int128;
  const Wide result = (static_cast<Wide>(a) * b + c - 1) / c;
  if (result > INT64_MAX) throw bad_key("fabric", "a count is past the limit of 2^63");
  return static_cast<Count>(result);
}

// a b, or an error where that would overflow.
inline Count product(Count a, Count b) { return ceil_mul_div(a, b, 1); }

// For values that a limit has already bounded.
template <class Integer>
constexpr std::uint32_t narrow(Integer value) {
  FABRICHECK_DEBUG_ASSERT(static_cast<Integer>(static_cast<std::uint32_t>(value)) == value);
  return static_cast<std::uint32_t>(value);
}

template <class Integer>
constexpr double real(Integer value) {
  return static_cast<double>(value);
}

}  // namespace fabricheck
