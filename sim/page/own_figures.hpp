// The figures that the user asks for under `figures`, for any kind of page.
#pragma once

#include "sim/page/column_figure.hpp"
#include "sim/page/page.hpp"

namespace fabricheck::page {

class OwnFigures {
 public:
  // `experiment` gives the claims, and the figures unless `instead` has them.
  OwnFigures(const Document& experiment, const FigureSpecs& instead);

  [[nodiscard]] bool empty() const { return specs_.empty(); }
  [[nodiscard]] const std::vector<Claim>& claims() const { return claims_; }

  // For the rows to be added to. It keeps the columns of these figures, and of those that a sweep has anyway.
  [[nodiscard]] RowTable table(const Points* points) const;

  // Puts them before the report's other figures. One that cannot be drawn is an error if the table is all that the
  // experiment can give, and otherwise only worth a note. `note` says which rows the table has.
  void draw(const RowTable& table, bool is_whole_table, Report& report, const std::string& note = {}) const;

  // Where one of these has the name of a built-in figure, it is the built-in one that gets another.
  void rename_if_taken(Figure& built_in) const;

 private:
  std::vector<FigureSpec> specs_;
  std::vector<Claim> claims_;
  bool were_given_now_;
};

}  // namespace fabricheck::page
