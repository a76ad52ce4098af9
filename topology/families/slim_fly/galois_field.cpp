#include "topology/families/slim_fly/galois_field.hpp"

namespace fabricheck {

Count prime_of(Count q) {
  Count prime = 2;
  while (prime < q && q % prime != 0) ++prime;
  while (q > 1 && q % prime == 0) q /= prime;
  return q == 1 ? prime : 0;
}

// It tries each value of x^n in turn, until the powers of x run through all the other elements before they come to 1.
GaloisField::GaloisField(std::uint32_t q) : prime_(narrow(prime_of(q))), logarithms_(q) {
  for (std::uint32_t top = 1;; ++top) {
    powers_.clear();
    std::uint32_t element = 1;
    do {
      logarithms_[element] = narrow(powers_.size());
      powers_.push_back(element);
      const std::uint32_t carry = element * prime_ / q;
      element = element * prime_ % q;
      for (std::uint32_t i = 0; i < carry; ++i) element = add(element, top);
    } while (element > 1 && powers_.size() < q);
    if (element == 1 && powers_.size() == q - 1) return;
  }
}

std::uint32_t GaloisField::add(std::uint32_t a, std::uint32_t b) const {
  std::uint32_t sum = 0;
  for (std::uint32_t place = 1; a > 0 || b > 0; place *= prime_, a /= prime_, b /= prime_)
    sum += (a + b) % prime_ * place;
  return sum;
}

}  // namespace fabricheck
