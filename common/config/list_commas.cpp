#include "common/config/list_commas.hpp"

#include <fmt/format.h>

#include "common/text.hpp"

namespace fabricheck {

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

  // A number has both a point and a comma only if the first of them groups thousands.
  constexpr std::size_t group = 3;
  const std::size_t point = before.find('.');
  const bool may_group = digits.size() == group && point == std::string::npos && before != "0";
  const bool may_be_decimal =
      after.find('.') == std::string_view::npos && (point == std::string::npos || point + group + 1 == before.size());
  if (!may_group && !may_be_decimal) return;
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
