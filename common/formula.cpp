#include "common/formula.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <cmath>
#include <deque>
#include <utility>

#include "common/error.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t max_formula_length = 10'000, max_sums = 16;
constexpr double max_terms = 1U << 27U;  // of its sums, over all the evaluations of a formula

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Takes a name, a number's digits or one other character from the front of the formula.
std::string_view take_token(std::string_view& formula) {
  const auto length = std::find_if_not(formula.begin(), formula.end(), is_word_character) - formula.begin();
  const std::string_view token = formula.substr(0, std::max<std::size_t>(static_cast<std::size_t>(length), 1));
  formula.remove_prefix(token.size());
  return token;
}

// Takes a bracket with its arguments from the front. Gives none if it is not closed.
std::vector<std::string_view> take_arguments(std::string_view& formula) {
  std::vector<std::string_view> arguments;
  int depth = 0;
  for (std::size_t i = 0, start = 1; i < formula.size(); ++i) {
    depth += static_cast<int>(formula[i] == '(') - static_cast<int>(formula[i] == ')');
    if (depth > 1 || (depth == 1 && formula[i] != ',')) continue;
    arguments.push_back(trim(formula.substr(start, i - start)));
    start = i + 1;
    if (depth == 1) continue;
    formula.remove_prefix(start);
    return arguments;
  }
  return {};
}

// muparser would assign.
bool has_lone_equals(std::string text) {
  for (const std::string_view comparison : {"==", "<=", ">=", "!="}) text = replace_all(text, comparison, " ");
  return text.find('=') != std::string::npos;
}

double modulo(double a, double b) {
  const double rest = std::fmod(snapped(a), snapped(b));
  return rest < 0 ? rest + std::fabs(snapped(b)) : rest;
}

double exclusive_or(double a, double b) {
  const auto is_whole = [](double x) { return x >= 0 && x <= static_cast<double>(max_bytes) && x == std::floor(x); };
  if (!is_whole(a = snapped(a)) || !is_whole(b = snapped(b))) return NAN;
  return static_cast<double>(static_cast<std::uint64_t>(a) ^ static_cast<std::uint64_t>(b));
}

void define_functions(mu::Parser& parser) {
  // clang-format off
  parser.DefineFun("ceil", +[](double x) { return std::ceil(snapped(x)); });
  parser.DefineFun("floor", +[](double x) { return std::floor(snapped(x)); });
  parser.DefineFun("lg", +[](double x) { return std::ceil(std::log2(x)); });
  parser.DefineFun("log2", +[](double x) { return std::log2(x); });
  // clang-format on
  parser.DefineFun("mod", modulo);
  parser.DefineFun("xor", exclusive_or);
}

Error unknown_name(const Formula& formula, const std::string& name, std::vector<std::string> names) {
  if (name == "cost") return bad_key(formula.key, "there is no `cost` without fabric.prices");
  for (std::string_view rest = formula.text; !rest.empty();) {
    const std::string_view token = take_token(rest);
    if (!is_digit(token[0]) || !token.ends_with(name)) continue;
    return bad_key(formula.key,
                   fmt::format("{} follows a number, but a formula takes no units: give seconds and bytes, and * for a "
                               "product. A value under `constants` may have a unit",
                               in_quotes(name)));
  }
  const std::string near = suggestion(name, names, "variable");
  std::erase_if(names,
                [](const std::string& one) { return one.starts_with(of_graph) || one.starts_with(of_closed_form); });
  return bad_key(formula.key, fmt::format("{} is not known{}. A count may have {} or {} before it. There are: {}",
                                          in_quotes(name), near, of_graph, of_closed_form, join(names, ", ")));
}

}  // namespace

// muparser has no functions that bind a variable. So the term of each sum(i, from, to, term) gets a parser of its own,
// and the text calls _sum(its number, from, to).
class CompiledFormula::Parsed {
 public:
  Parsed(Formula formula, const Record& variables, const std::vector<Argument>& arguments)
      : formula_(std::move(formula)) {
    if (formula_.text.size() > max_formula_length)
      throw bad_key(formula_.key, "a formula is limited to 10,000 characters");
    if (has_lone_equals(formula_.text)) throw not_a_formula("write == to compare");
    if (formula_.text.find('%') != std::string::npos)
      throw not_a_formula("there is no %; write mod(a, b) for a remainder");
    compile(formula_.text, variables, arguments);
  }

  double evaluate() {
    running = this;
    return parts_.front().parser.Eval();
  }

 private:
  struct Part {
    mu::Parser parser;
    double index = 0;  // of the sum whose term it is
  };

  // muparser's callbacks get no other context.
  static inline thread_local Parsed* running = nullptr;

  static double add_up(double part, double from, double to) {
    if (running == nullptr) return 0;  // the text is only being checked
    Part& term = running->parts_.at(static_cast<std::size_t>(part));
    const double first = std::ceil(snapped(from));
    const double terms = std::max(0.0, std::floor(snapped(to)) - first + 1);
    if (std::isnan(from + to)) return NAN;
    if ((running->terms_ += terms) > max_terms)
      throw bad_key(running->formula_.key, "its sums are past the limit of 2^27 terms");
    double sum = 0;
    for (std::uint32_t i = 0; i < terms; ++i) {
      term.index = first + i;
      sum += term.parser.Eval();
    }
    return sum;
  }

  [[nodiscard]] Error not_a_formula(const std::string& why) const {
    return bad_key(formula_.key, fmt::format("{} is not a formula: {}", in_quotes(formula_.text), printable(why)));
  }

  // Later arguments hide earlier ones, and all hide the variables.
  void compile(std::string_view text, const Record& variables, std::vector<Argument> arguments,
               std::string_view index = {}) {
    if (parts_.size() > max_sums) throw bad_key(formula_.key, "a formula is limited to 16 sums");
    Part& part = parts_.emplace_back();
    if (!index.empty()) arguments.push_back({std::string(index), &part.index});
    const std::string tidy = tidied(text, variables, arguments);
    std::vector<std::string> names;
    const auto is_new = [&](const std::string& name) {
      return std::ranges::count(names, name) == 0 && !names.emplace_back(name).empty();
    };
    try {
      part.parser.EnableOptimizer(false);  // it would reorder the arithmetic
      define_functions(part.parser);
      part.parser.DefineFun("_sum", add_up);
      std::for_each(arguments.rbegin(), arguments.rend(), [&](const auto& each) {
        if (is_new(each.name)) part.parser.DefineVar(each.name, each.value);
      });
      for (const Field& field : variables) {
        const std::optional<double> number = as_number(field.value);
        if (number && is_new(field.name) && tidy.find(field.name) != std::string::npos)
          part.parser.DefineConst(field.name, *number);
      }
      running = nullptr;
      part.parser.SetExpr(tidy);
      part.parser.Eval();
    } catch (const mu::Parser::exception_type& error) {
      if (error.GetCode() != mu::ecUNASSIGNABLE_TOKEN) throw not_a_formula(error.GetMsg());
      throw unknown_name(formula_, std::string(trim(error.GetToken())), names);
    }
    if (part.parser.GetNumResults() != 1)
      throw bad_key(formula_.key, "a comma separates arguments here; write decimals with a point");
  }

  // muparser wants a function's bracket right after its name. A bare `lg` means lg(p), as in the textbook formulas.
  std::string tidied(std::string_view text, const Record& variables, const std::vector<Argument>& arguments) {
    std::string out;
    while (!text.empty()) {
      const std::string_view token = take_token(text);
      if (token == "_sum") throw not_a_formula("there is no function _sum");
      const bool is_call = trim(text).starts_with('(');
      if (is_call && token == "log")
        throw bad_key(formula_.key,
                      "`log` does not say its base; write `ln`, `log10`, `log2`, or `lg` to round that up");
      if (is_call) text = trim(text);
      std::string_view after = text;
      const std::vector<std::string_view> of_sum =
          is_call && token == "sum" ? take_arguments(after) : std::vector<std::string_view>();
      const bool has_index = of_sum.size() == 4 && can_name_variable(of_sum[0]);
      if (has_index && as_number(value_of(variables, of_sum[0])) && !mentions(of_sum[3], of_sum[0]))
        throw not_a_formula(in_quotes(of_sum[0]) +
                            " has a value already; give the index of the sum another name, or add four values with +");
      if (!has_index) {
        out += token == "lg" && !is_call ? "lg(p)" : token;
        continue;
      }
      const std::size_t number = parts_.size();
      compile(of_sum[3], variables, arguments, of_sum[0]);
      out += fmt::format("_sum({},{},{})", number, tidied(of_sum[1], variables, arguments),
                         tidied(of_sum[2], variables, arguments));
      text = after;
    }
    return out;
  }

  Formula formula_;
  std::deque<Part> parts_;  // the whole comes first
  double terms_ = 0;
};

CompiledFormula::CompiledFormula(const Formula& formula, const Record& variables,
                                 const std::vector<Argument>& arguments)
    : parsed_(std::make_unique<Parsed>(formula, variables, arguments)) {}
CompiledFormula::CompiledFormula(CompiledFormula&& other) noexcept = default;
CompiledFormula& CompiledFormula::operator=(CompiledFormula&& other) noexcept = default;
CompiledFormula::~CompiledFormula() = default;

double CompiledFormula::operator()() { return parsed_->evaluate(); }

void Formula::check(const Record& variables) const { const CompiledFormula compiled(*this, variables); }

double Formula::evaluate(const Record& variables) const {
  const double value = CompiledFormula(*this, variables)();
  if (!std::isfinite(value)) throw bad_key(key, fmt::format("{} comes to {}", in_quotes(text), value));
  return value;
}

double snapped(double x) { return std::fabs(x - std::rint(x)) <= 2 * DBL_EPSILON * std::fabs(x) ? std::rint(x) : x; }

bool mentions(std::string_view formula, std::string_view name) {
  while (!formula.empty()) {
    if (take_token(formula) == name) return true;
  }
  return false;
}

bool can_name_variable(std::string_view name) {
  constexpr std::size_t longest = 64;
  if (name.empty() || name.size() > longest || std::isalpha(static_cast<unsigned char>(name[0])) == 0) return false;
  mu::Parser parser;
  define_functions(parser);
  return std::ranges::all_of(name, is_word_character) && !parser.GetFunDef().contains(std::string(name));
}

}  // namespace fabricheck
