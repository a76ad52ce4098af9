// A user's formula, in a claim, a search or an algorithm, and its evaluation.
#pragma once

#include <memory>
#include <string>

#include "common/record.hpp"

namespace fabricheck {

// Before the name of a count, these say which of the two is meant.
inline constexpr std::string_view of_graph = "graph_", of_closed_form = "closed_form_";

struct Formula {
  std::string text;
  std::string key;  // for messages

  // The numeric fields of `variables` are the names that it may use, and the first of a name counts. Throws if it is no
  // formula in those.
  void check(const Record& variables) const;

  // It also throws if there is no finite value.
  [[nodiscard]] double evaluate(const Record& variables) const;
};

// A formula that is read once and evaluated many times.
class CompiledFormula {
 public:
  struct Argument {
    std::string name;
    double* value;  // read at each evaluation
  };

  CompiledFormula(const Formula& formula, const Record& variables, const std::vector<Argument>& arguments = {});
  CompiledFormula(CompiledFormula&& other) noexcept;
  CompiledFormula& operator=(CompiledFormula&& other) noexcept;
  ~CompiledFormula();

  // It may be infinite, or no number.
  double operator()();

 private:
  class Parsed;
  std::unique_ptr<Parsed> parsed_;
};

// The whole number from which x differs only by rounding, or else x. So 0.1 * 30 is 3.
double snapped(double x);

// Whether the formula has this name in it, as a variable or a function.
bool mentions(std::string_view formula, std::string_view name);

// Letters, digits and underscores that name no function, and begin with a letter.
bool can_name_variable(std::string_view name);

}  // namespace fabricheck
