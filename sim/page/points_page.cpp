// The page of a search's designs, or of the closed forms at each point of a sweep.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "sim/page/own_figures.hpp"
#include "sim/page/pages.hpp"

namespace fabricheck::page {
namespace {

// A design has one time, and only if it was replayed.
std::string note_on_search(const Points& points, const std::vector<Record>& designs) {
  const auto timed = static_cast<std::size_t>(std::ranges::count_if(
      designs, [](const Record& design) { return number_in(design, column::simulated).has_value(); }));
  std::vector<std::string> parts;
  if (std::ranges::any_of(points.axes(), &Axis::is_seed)) parts.emplace_back("slowest seed");
  if (timed < designs.size())
    parts.push_back(fmt::format("{} of {} replayed", timed, counted(designs.size(), "design")));
  return join(parts, "; ");
}

// Of the rows of a sized sweep, or a search's designs. They have fewer columns than the sweep itself would.
void add_figures_of_points(Report& report, const Json& json, const std::vector<Record>& rows,
                           const FigureSpecs& specs) {
  const Document experiment = experiment_in(json);
  const OwnFigures own(experiment, specs);
  const Points points(experiment);
  RowTable table = own.table(&points);
  table.add_dimensions_for(rows);
  for (const Record& row : rows) {
    const double point = number_in(row, "point").value_or(-1);
    if (point < 0 || point >= real(points.size())) throw bad_input("a row is of no point of the sweep");
    table.add(static_cast<Count>(point), row, {});
  }
  const bool is_search = json.contains("designs");
  if (!is_search) add_axis_figures(report.figures, table);
  own.draw(table, false, report, is_search ? note_on_search(points, rows) : "");
}

// The objective is also a column under its own name, such as `cost`.
std::vector<Record> designs_in(const Json& json) {
  std::vector<Record> designs = records_under(json, "designs");
  for (Record& design : designs)
    design.push_back(
        {json.at("experiment").at("search").at("minimise").get<std::string>(), value_of(design, "objective")});
  return designs;
}

}  // namespace

void add_search(Html& html, const Json& json, const OwnFigures& own, Report& report) {
  const Json& search = json.at("experiment").at("search");
  const std::string objective = search.at("minimise");
  const auto constraints = search.value("subject_to", std::vector<std::string>());
  const Record best = json.at("best").is_null() ? Record() : record_of(json.at("best"));
  std::vector<Record> designs = records_under(json, "designs");
  const Record label(best.begin(), std::ranges::find(best, "objective", &Field::name));
  html.paragraph(fmt::format("A search of {} for the least {}{}. {}", counted(designs.size(), "design"), objective,
                             constraints.empty() ? "" : ", subject to " + join(constraints, " and "),
                             best.empty() ? "None passes."
                                          : fmt::format("The best is {}, at {}.", describe_point(label),
                                                        format_amount(number_in(best, "objective").value_or(0)))));
  Figures front;
  add_pareto_figure(front, designs, best, objective);
  for (Figure& figure : front) own.rename_if_taken(report.figures.emplace_back(std::move(figure)));
  add_figures(html, report);
  const auto findings = json.value("findings", std::vector<std::string>());
  html.list("Findings of the search", findings, findings.size());

  std::vector<std::string> columns;
  for (const Field& field : designs.empty() ? Record() : designs[0]) {
    if (field.name != "reason") columns.push_back(field.name);
  }
  std::ranges::stable_sort(designs, {}, [](const Record& design) {
    return std::pair(value_of(design, "on_front") != Value(true), number_in(design, "objective").value_or(HUGE_VAL));
  });
  html.table("Designs, those on the front first", designs, columns);
}

Report report_of_points(const Json& json, const FigureSpecs& specs) {
  Html html(text_in(record_of(json.at("experiment")), "name"));
  Report report;
  if (json.contains("designs")) {
    add_figures_of_points(report, json, designs_in(json), specs);
    add_search(html, json, OwnFigures(experiment_in(json), specs), report);
  } else {
    const std::vector<Record> rows = records_under(json, "points");
    add_figures_of_points(report, json, rows, specs);
    html.paragraph("The closed forms of a sweep, in " + counted(rows.size(), "row") + ". Nothing was replayed.");
    add_figures(html, report);
    std::vector<std::string> columns;
    for (const Field& field : rows.empty() ? Record() : rows[0]) columns.push_back(field.name);
    html.table("Points", rows, columns);
  }
  html.paragraph("Computed by fabricheck " + text_in(record_of(json), "version") + ".");
  html.listing("Experiment", json_text(json.at("experiment")));
  report.html = html.finish();
  return report;
}

}  // namespace fabricheck::page
