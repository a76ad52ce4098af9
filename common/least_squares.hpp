// Linear least squares in two unknowns.
#pragma once

#include <array>
#include <optional>

namespace fabricheck {

// The normal equations of the fit of a x + b y to z.
class LeastSquares {
 public:
  using Solution = std::array<double, 2>;  // a and b

  void add(double x, double y, double z, double weight = 1) {
    xx_ += weight * x * x;
    xy_ += weight * x * y;
    yy_ += weight * y * y;
    xz_ += weight * x * z;
    yz_ += weight * y * z;
  }

  // Empty if x and y are in proportion, to within this tolerance.
  [[nodiscard]] std::optional<Solution> solve(double tolerance) const {
    const double determinant = xx_ * yy_ - xy_ * xy_;
    if (!(determinant > tolerance * xx_ * yy_)) return std::nullopt;
    return Solution{(xz_ * yy_ - yz_ * xy_) / determinant, (yz_ * xx_ - xz_ * xy_) / determinant};
  }

  // The best in which one of the two is zero, and the other is not negative.
  [[nodiscard]] Solution solve_for_one() const {
    const double a = xz_ > 0 ? xz_ / xx_ : 0;
    const double b = yz_ > 0 ? yz_ / yy_ : 0;
    return a * xz_ > b * yz_ ? Solution{a, 0} : Solution{0, b};
  }

 private:
  double xx_ = 0, xy_ = 0, yy_ = 0, xz_ = 0, yz_ = 0;
};

}  // namespace fabricheck
