#include "common/table/table.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "common/text.hpp"

namespace fabricheck {

std::string Style::operator()(Ink ink, const std::string& text) const {
  static constexpr std::array<const char*, 6> codes{"", "1", "2", "32", "33", "1;31"};
  if (!colour || ink == Ink::plain || text.empty()) return text;
  return std::string("\x1b[") + codes.at(static_cast<std::size_t>(ink)) + "m" + text + "\x1b[0m";
}

std::string Table::render(const Style& style) const {
  std::vector<Cell> headings;
  std::vector<Cell> rules;
  std::vector<std::size_t> widths;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    std::size_t width = width_of(columns_[i].heading);
    for (const auto& row : rows_) width = std::max(width, i < row.size() ? width_of(printable(row[i].text)) : 0);
    widths.push_back(width);
    headings.emplace_back(columns_[i].heading, Ink::bold);
    rules.emplace_back(join(std::vector<std::string>(width, "─"), ""), Ink::faint);
  }

  std::string out;
  const auto write = [&](const std::vector<Cell>& row) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string text = printable(row[i].text);
      const std::string padding(widths[i] - width_of(text), ' ');
      const std::string inked = style(row[i].ink, text);
      line += "  " + (columns_[i].align == Align::left ? inked + padding : padding + inked);
    }
    out += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  };
  write(headings);
  write(rules);
  for (const auto& row : rows_) write(row);
  return out;
}

std::string bullets(const std::vector<std::string>& sentences) {
  constexpr std::size_t text_width = 112;
  std::string out;
  for (const std::string& sentence : sentences)
    out += "  - " + join(wrap(printable(sentence), text_width), "\n    ") + "\n";
  return out;
}

}  // namespace fabricheck
