// Numbers as the points of a grid. The first coordinate runs fastest.
#pragma once

#include <vector>

#include "common/arithmetic.hpp"

namespace fabricheck {

class Grid {
 public:
  Grid() = default;
  explicit Grid(std::vector<Count> sides) : sides_(std::move(sides)) {
    for (const Count side : sides_) strides_.push_back(product(strides_.back(), side));
  }

  [[nodiscard]] const std::vector<Count>& sides() const { return sides_; }
  [[nodiscard]] std::size_t dimensions() const { return sides_.size(); }
  [[nodiscard]] Count size() const { return strides_.back(); }
  [[nodiscard]] Count side(std::size_t dimension) const { return sides_[dimension]; }
  [[nodiscard]] Count stride(std::size_t dimension) const { return strides_[dimension]; }

  // A number beyond the grid's size has the coordinates of its remainder.
  [[nodiscard]] std::uint32_t coordinate(std::uint32_t point, std::size_t dimension) const {
    return point / narrow(strides_[dimension]) % narrow(sides_[dimension]);
  }

  // The point so many places further along one dimension, going round.
  [[nodiscard]] std::uint32_t moved(std::uint32_t point, std::size_t dimension, Count places) const {
    const Count from = coordinate(point, dimension);
    return narrow(point + ((from + places) % sides_[dimension] - from) * strides_[dimension]);
  }

 private:
  std::vector<Count> sides_, strides_{1};
};

}  // namespace fabricheck
