// Seeded hashing and drawing. The standard library's are not the same on every platform, and results must be.
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace fabricheck {

// The SplitMix64 finaliser: every input bit affects every output bit.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

constexpr std::uint64_t hash_with(std::uint64_t hash, std::uint64_t value) { return scramble(hash ^ scramble(value)); }

// One seed gives each of these a sequence of its own.
enum class Stream : std::uint64_t { routing = 1, placement, faults, traffic, marking };

constexpr std::uint64_t stream_seed(std::uint64_t seed, Stream stream) {
  return hash_with(scramble(seed), static_cast<std::uint64_t>(stream));
}

// From a hash, a number above 0 and below 1.
constexpr double fraction_of(std::uint64_t hash) { return (static_cast<double>(hash >> 12U) + 0.5) * 0x1p-52; }

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t below(std::uint64_t bound) { return hash_with(seed_, draws_++) % bound; }

  // `count` different numbers below `bound`, in random order. A larger count extends a smaller one's draw.
  std::vector<std::uint32_t> sample(std::uint32_t count, std::uint32_t bound) {
    std::vector<std::uint32_t> numbers(bound);
    std::iota(numbers.begin(), numbers.end(), 0U);
    for (std::uint32_t i = 0; i < count; ++i) std::swap(numbers[i], numbers[i + below(bound - i)]);
    numbers.resize(count);
    return numbers;
  }

 private:
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

}  // namespace fabricheck
