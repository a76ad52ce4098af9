#include "common/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t max_row_lines = 20;

// Returns whether the line ends inside quotes.
bool add_line(std::string_view line, char separator, bool is_quoted, std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"' && is_quoted && line.substr(i + 1).starts_with('"')) {
      cells.back() += line[i++];
    } else if (line[i] == '"' && (is_quoted || trim(cells.back()).empty())) {
      is_quoted = !is_quoted;
    } else if (line[i] == separator && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  return is_quoted;
}

}  // namespace

std::vector<std::string> split_cells(std::string_view line, char separator, LineReader& reader) {
  std::vector<std::string> cells(1);
  const std::size_t first_line = reader.line_number();
  for (bool is_quoted = add_line(line, separator, false, cells); is_quoted;
       is_quoted = add_line(line, separator, true, cells)) {
    if (reader.line_number() - first_line + 1 == max_row_lines || !reader.next(line))
      throw bad_input(fmt::format("a quote on line {} is not closed", first_line));
    cells.back() += ' ';
  }
  for (std::string& cell : cells) {
    std::string copy;
    cell = std::string(trim(with_plain_blanks(cell, copy)));
    if (cell.size() > 1 && cell[0] == '\'' && escape_csv(cell.substr(1, 1))[0] == '\'')
      cell.erase(0, 1);  // our guard against formulas
  }
  return cells;
}

std::string_view with_plain_blanks(std::string_view line, std::string& copy) {
  constexpr std::string_view no_break_space = "\u00a0";
  if (line.find(no_break_space) == std::string_view::npos) return line;
  return copy = replace_all(std::string(line), no_break_space, " ");
}

bool next_words(LineReader& reader, std::vector<std::string>& words) {
  std::string copy;
  for (std::string_view line; reader.next(line);) {
    std::string text(with_plain_blanks(line.substr(0, line.find('#')), copy));
    const std::size_t first_gap = text.find_first_of(" \t,;", text.find_first_not_of(" \t"));
    if (first_gap != std::string::npos && (text[first_gap] == ',' || text[first_gap] == ';'))
      std::ranges::replace(text, char{text[first_gap]}, ' ');
    words.clear();
    for (const std::string_view word : split_words(text)) {
      const bool is_quoted = word.size() > 2 && word.front() == '"' && word.back() == '"';
      words.emplace_back(is_quoted ? word.substr(1, word.size() - 2) : word);
    }
    if (!words.empty()) return true;
  }
  return false;
}

void join_units(std::vector<std::string>& words, std::size_t first) {
  for (std::size_t i = first; i + 1 < words.size(); ++i) {
    if (!is_digit(words[i].back()) || is_digit(words[i + 1][0]) ||
        std::ispunct(static_cast<unsigned char>(words[i + 1][0])) != 0)
      continue;
    words[i] += ' ' + words[i + 1];
    words.erase(words.begin() + static_cast<std::ptrdiff_t>(i) + 1);
  }
}

std::optional<std::string> latency_unit_in(std::string_view title) {
  std::string letters = replace_all(replace_all(lower(title), "\u00b5", "u"), "\u03bc", "u");
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  for (const std::string stem : {"latency", "delay", "cablelatency", "linklatency"}) {
    for (const std::string unit : {"", "s", "ms", "us", "ns"}) {
      if (letters == stem + unit) return unit;
    }
  }
  return std::nullopt;
}

Duration latency_in_cell(std::string_view cell, const std::string& unit) {
  const bool is_bare = !cell.empty() && (is_digit(cell.back()) || cell.back() == '.');
  return parse_duration(is_bare && !unit.empty() ? std::string(cell) + " " + unit : std::string(cell));
}

}  // namespace fabricheck
