// Users' own formulas for our figures.
#pragma once

#include <optional>
#include <string>

#include "common/formula.hpp"

namespace fabricheck {

// A user's own formula for one of our figures.
struct ClaimSpec {
  std::string name;
  std::string predicts;                  // a field of the output
  std::optional<std::string> algorithm;  // every one, if empty
  std::string formula;
  std::optional<double> within;  // only reported, if empty
  bool must_be_checked = false;  // it has `within`, and no other point of a sweep could check it
};

// A claim compared with one figure.
struct ClaimCheck {
  ClaimSpec claim;
  std::optional<std::size_t> row;  // of the results or predictions; a claim about the fabric has none
  std::optional<double> value;     // empty if the formula names a count of the graph, and this command builds none
  std::optional<double> ours;      // empty if this command does not find that figure
  bool is_saturated = false;       // the row lacks it, since the load is too high

  // ours / value - 1, as for our own prediction.
  [[nodiscard]] std::optional<double> error() const;
  [[nodiscard]] std::optional<bool> holds() const;
};

}  // namespace fabricheck
