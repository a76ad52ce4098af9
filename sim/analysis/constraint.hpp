// A comparison that a design must meet, such as "simulated_s <= 20ms".
#pragma once

#include <optional>
#include <string>

#include "common/formula.hpp"

namespace fabricheck {

// The variable for the least time of all the designs that meet the other constraints.
inline constexpr const char* best_time_name = "best_simulated_s";

// Each side is a formula, or one of them is a quantity. A variable's name ends in its unit, which says what kind of
// quantity that must be.
class Constraint {
 public:
  // Throws if the text is not one comparison, or a quantity lacks its unit.
  Constraint(std::string text, const std::string& key);

  [[nodiscard]] const std::string& text() const { return text_; }

  // As for a Formula.
  void check(const Record& variables) const;

  // Empty if it holds. Otherwise as in "simulated_s is 31.2 ms, not <= 20ms".
  [[nodiscard]] std::optional<std::string> violation(const Record& variables) const;

  // The value with which it compares this variable alone, if these other variables are enough to tell.
  [[nodiscard]] std::optional<double> limit_on(const std::string& variable, const Record& variables) const;

 private:
  std::string text_, comparison_;
  Formula left_, right_;
  std::optional<double> limit_;  // the right side, if that is a quantity
};

}  // namespace fabricheck
