#include "common/config/list_commas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t group = 3;

// Three or more numbers that rise and are no groups of thousands are items. The last need not rise if it has a unit.
bool are_items(std::vector<std::string_view> run, bool ends_in_unit) {
  if (run.back().empty()) run.pop_back();
  const auto is_group = [](std::string_view digits) { return digits.size() == group; };
  if (run.size() < 3 || std::all_of(run.begin() + 1, run.end(), is_group)) return false;
  if (std::any_of(run.begin() + 1, run.end(), [](std::string_view digits) { return digits.starts_with('0'); }))
    return false;
  if (ends_in_unit) run.pop_back();
  return std::ranges::is_sorted(run, {}, [](std::string_view digits) { return std::pair(digits.size(), digits); });
}

}  // namespace

void ListCommas::add(std::string_view text, std::size_t start, const Node& previous, const Place& place) {
  if (start < 2 || start >= text.size()) return;
  if (text[start - 1] != ',') {
    has_blanks_ = has_blanks_ || std::string_view(" \t\n").find(text[start - 1]) != std::string_view::npos;
    return;
  }
  has_blanks_ = has_blanks_ || text[start - 2] == ' ';
  const std::string_view after = trim(text.substr(start, text.find_first_of(",]#\n", start) - start));
  const std::string_view digits = after.substr(0, after.find_first_not_of("0123456789"));
  const std::string& before = previous.text;
  const bool follows_number =
      is_digit(text[start - 2]) && !before.empty() && before.find_first_not_of("0123456789._+-") == std::string::npos;
  if (digits.empty() || !follows_number) return;
  if (start > run_end_) {
    run_end_ = std::min(text.find_first_not_of("0123456789,", start), text.size());
    const std::string run = before + "," + std::string(text.substr(start, run_end_ - start));
    const std::size_t next = text.find_first_not_of(' ', run_end_);
    const bool ends_in_unit = !run.ends_with(',') && next != std::string_view::npos && text[next] != ']';
    run_is_items_ = are_items(split(run, ','), ends_in_unit);
  }
  if (run_is_items_) return;

  // A number has both a point and a comma only if the first of them groups thousands.
  const std::size_t point = before.find('.');
  const bool may_group = digits.size() == group && point == std::string::npos && before != "0";
  const bool may_be_decimal =
      after.find('.') == std::string_view::npos && (point == std::string::npos || point + group + 1 == before.size());
  // Nobody types a number such as 1024.2048.
  const bool is_too_exact = before.size() >= group && digits.size() > group;
  if (is_too_exact || (!may_group && !may_be_decimal)) return;
  const Suspect suspect{before, std::string(after), may_group, place};
  if (!first_) first_ = suspect;
  const bool has_unit = after.find_first_not_of("0123456789._") != std::string_view::npos;
  if (!first_with_unit_or_zero_ && (has_unit || (digits.size() > 1 && digits[0] == '0')))
    first_with_unit_or_zero_ = suspect;
}

std::optional<std::string> ListCommas::error() const {
  const std::optional<Suspect>& suspect = has_blanks_ ? first_ : first_with_unit_or_zero_;
  if (!suspect) return std::nullopt;
  const auto& [before, after, may_group, place] = *suspect;
  return fmt::format("{}: {} in this list is ambiguous, since the comma may {}; write {} for one number, or {} for two",
                     place.text(), in_quotes(before + "," + after), may_group ? "group thousands" : "mark decimals",
                     in_quotes(replace_all(before, ".", "") + (may_group ? "" : ".") + after),
                     in_quotes(before + ", " + after));
}

}  // namespace fabricheck
