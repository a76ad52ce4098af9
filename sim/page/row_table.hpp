// The rows of a run, a sweep or a search, kept by column, for the figures that draw any column against any other.
//
// A dimension is a column that tells rows apart: the algorithm, the size, or an axis of the sweep other than a seed.
// The rows that agree in every dimension are a setting, and differ only in their seeds.
#pragma once

#include <map>
#include <set>

#include "common/config/axes.hpp"

namespace fabricheck::page {

struct Cell {
  std::optional<double> number;  // bytes, seconds, watts or Gb/s
  std::uint32_t label = 0;       // into the column's labels; 0 for a plain number or an empty cell

  auto operator<=>(const Cell&) const = default;
};

struct Column {
  std::string name;
  KeyType unit = KeyType::number;
  const Axis* axis = nullptr;  // if it is one; the label is then the position plus 1
  std::string short_name{};    // for a legend, as in "link speed"
  std::vector<Cell> cells{};
  std::map<std::string, std::uint32_t> label_numbers{};
  std::vector<std::string> labels{""};

  [[nodiscard]] bool has(std::size_t row) const { return cells[row] != Cell(); }

  // For people, as in "1 GiB" or "rail-only".
  [[nodiscard]] std::string text(const Cell& cell) const;

  // Whether the cell has the value that the user wrote, in any unit.
  [[nodiscard]] bool matches(const Cell& cell, const std::string& written) const;
};

// A user's formula for a column. Its own values are in the column `claim_` and its name.
struct Claim {
  std::string name, predicts;
};

class RowTable {
 public:
  // It keeps the dimensions and the `wanted` columns. `points` is null for a run, and must outlive the table.
  RowTable(const Points* points, const std::set<std::string>& wanted, std::vector<Claim> claims);

  // The axes of the collective, the algorithms and the sizes are left to the rows' own columns. This makes one a
  // dimension where none of `rows` has its column, as in a search. Call it before `add`.
  void add_dimensions_for(const std::vector<Record>& rows);

  void add(Count point, const Record& row, const Record& counts);

  [[nodiscard]] const Column& column(const std::string& name) const { return columns_.at(name); }
  [[nodiscard]] const std::vector<const Column*>& dimensions() const { return dimensions_; }
  [[nodiscard]] const std::vector<Claim>& claims() const { return claims_; }
  [[nodiscard]] std::size_t size() const { return settings_.size(); }
  [[nodiscard]] std::uint32_t setting(std::size_t row) const { return settings_[row]; }

  // Of every column that a row has had, kept or not.
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }

 private:
  const Points* points_;
  std::map<std::string, Column> columns_;
  std::vector<const Column*> dimensions_;
  std::vector<Claim> claims_;
  std::set<std::string> names_;
  std::map<std::vector<Cell>, std::uint32_t> setting_numbers_;
  std::vector<std::uint32_t> settings_;
};

}  // namespace fabricheck::page
