#include "sim/page/own_figures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace fabricheck::page {
namespace {

std::vector<Claim> claims_in(const Document& experiment) {
  std::vector<Claim> claims;
  const Entry* section = experiment.root->find("claims");
  for (const Entry& claim : section != nullptr ? section->value->entries : std::vector<Entry>()) {
    if (const Entry* predicts = claim.value->find("predicts")) claims.push_back({claim.key, predicts->value->text});
  }
  return claims;
}

void require_columns(const RowTable& table, const FigureSpec& spec) {
  const std::vector<std::string> names(table.names().begin(), table.names().end());
  for (const std::string& name : columns_of({spec})) {
    if (table.names().contains(name)) continue;
    throw bad_input(fmt::format("the results have no column {}{}", in_quotes(name), suggestion(name, names, "column")));
  }
}

}  // namespace

OwnFigures::OwnFigures(const Document& experiment, const FigureSpecs& instead)
    : specs_(instead ? *instead : read_figures(experiment)),
      claims_(claims_in(experiment)),
      were_given_now_(instead.has_value()) {}

RowTable OwnFigures::table(const Points* points) const {
  std::set<std::string> columns = columns_of(specs_);
  columns.insert(axis_figure_columns.begin(), axis_figure_columns.end());
  columns.insert(column::model);
  return {points, columns, claims_};
}

void OwnFigures::rename_if_taken(Figure& built_in) const {
  while (std::ranges::count(specs_, built_in.id, &FigureSpec::name) > 0) built_in.id += "-built-in";
}

void OwnFigures::draw(const RowTable& table, bool is_whole_table, Report& report, const std::string& note) const {
  Figures own;
  for (const FigureSpec& spec : specs_) {
    try {
      if (table.size() == 0) throw bad_input("there are no results to draw");
      require_columns(table, spec);
      own.push_back(column_figure(table, spec, rows_of(table, spec), note));
    } catch (const Error& error) {
      (is_whole_table || were_given_now_ ? report.errors : report.notes)
          .push_back(fmt::format("figures: {} is left out, since {}", spec.name, error.what()));
    }
  }
  for (Figure& built_in : report.figures) rename_if_taken(built_in);
  report.figures.insert(report.figures.begin(), own.begin(), own.end());
}

}  // namespace fabricheck::page
