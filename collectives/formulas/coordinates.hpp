// What a user's formula may name where the ranks are a block of a torus: its sides k0, k1, ..., and rank r's
// coordinates x0, x1, ...
#pragma once

#include <fmt/format.h>

#include "common/formula.hpp"
#include "common/grid.hpp"

namespace fabricheck {

inline Record side_variables(const std::vector<Count>& sides) {
  Record variables;
  for (const Count side : sides) variables.push_back({fmt::format("k{}", variables.size()), side});
  return variables;
}

// The arguments of compiled formulas that depend on the rank. They refer to it, so it cannot be copied.
class RankArguments {
 public:
  explicit RankArguments(const std::vector<Count>& sides) : grid_(sides), values_(sides.size() + 1) {}
  RankArguments(const RankArguments&) = delete;
  RankArguments& operator=(const RankArguments&) = delete;

  std::vector<CompiledFormula::Argument> all() {
    std::vector<CompiledFormula::Argument> arguments{{"r", values_.data()}};
    for (std::size_t i = 0; i < grid_.dimensions(); ++i) arguments.push_back({fmt::format("x{}", i), &values_[i + 1]});
    return arguments;
  }

  void move_to(std::uint32_t rank) {
    values_[0] = rank;
    for (std::size_t i = 0; i < grid_.dimensions(); ++i) values_[i + 1] = grid_.coordinate(rank, i);
  }

 private:
  Grid grid_;
  std::vector<double> values_;
};

}  // namespace fabricheck
