// Tables, bullets and colour for a terminal.
#pragma once

#include <string>
#include <vector>

namespace fabricheck {

enum class Ink { plain, bold, faint, green, yellow, red };

// Colours text, or leaves it alone where the output is no terminal.
struct Style {
  bool colour = false;
  [[nodiscard]] std::string operator()(Ink ink, const std::string& text) const;
};

// Columns for a terminal.
class Table {
 public:
  enum class Align { left, right };
  struct Column {
    std::string heading;
    Align align = Align::right;
  };
  struct Cell {
    // NOLINTNEXTLINE(google-explicit-constructor): a row is written as a list of texts
    Cell(std::string shown, Ink with = Ink::plain) : text(std::move(shown)), ink(with) {}
    std::string text;
    Ink ink;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }
  void add_gap() { rows_.emplace_back(); }

  [[nodiscard]] std::string render(const Style& style) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;
};

// Each sentence as a bullet, wrapped.
std::string bullets(const std::vector<std::string>& sentences);

}  // namespace fabricheck
