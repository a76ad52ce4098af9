// Arithmetic in the finite field of q elements. An element is the number whose digits, in the base of q's prime, are
// the coefficients of its polynomial.
#pragma once

#include <vector>

#include "common/arithmetic.hpp"

namespace fabricheck {

// The prime of which q is a power; 0 if there is none.
Count prime_of(Count q);

class GaloisField {
 public:
  explicit GaloisField(std::uint32_t q);

  [[nodiscard]] std::uint32_t add(std::uint32_t a, std::uint32_t b) const;
  [[nodiscard]] std::uint32_t multiply(std::uint32_t a, std::uint32_t b) const {
    return a == 0 || b == 0 ? 0 : power(logarithms_[a] + logarithms_[b]);
  }

  // Of a primitive element.
  [[nodiscard]] std::uint32_t power(std::uint32_t exponent) const { return powers_[exponent % powers_.size()]; }

 private:
  std::uint32_t prime_;
  std::vector<std::uint32_t> powers_, logarithms_;
};

}  // namespace fabricheck
