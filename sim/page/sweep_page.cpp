// The page of a sweep folder.
#include <fmt/format.h>

#include <fstream>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "sim/page/own_figures.hpp"
#include "sim/page/pages.hpp"
#include "sim/study/sweep/results.hpp"

namespace fabricheck {
namespace page {
namespace {

// What the last search in the folder found.
void add_stored_search(Html& html, const Folder& folder, const OwnFigures& own, Report& report) {
  const std::string path = folder.file(search_result_file);
  std::ifstream stream(path);
  try {
    if (stream) add_search(html, parse_json(stream), own, report);
  } catch (const Json::exception&) {
    throw bad_input(in_quotes(path) + " is not what `search` writes; run the search again, or remove the file");
  }
}

}  // namespace
}  // namespace page

Report sweep_report(const Folder& folder, const FigureSpecs& figures) {
  const SweepResults results(folder);
  const PointCounts counts = results.counts();
  const Count total = results.points().size();
  page::Html html(folder.name().empty() ? "fabricheck sweep" : folder.name());
  html.paragraph(
      fmt::format("A sweep of {}: {} fine, {} with a failed check, {} failed{}, {} missing. Computed by fabricheck {}.",
                  counted(total, "point"), format_count(counts.fine), format_count(counts.failed_checks),
                  format_count(counts.failed),
                  counts.failed_in_part == 0 ? "" : " (" + format_count(counts.failed_in_part) + " only in some rows)",
                  format_count(counts.missing), folder.version()));
  if (counts.failed + counts.missing > 0)
    html.paragraph("The figures leave out the points and rows that failed or are missing.");
  const page::OwnFigures own(folder.experiment(), figures);
  Report of_search;
  page::add_stored_search(html, folder, own, of_search);

  page::RowTable table = own.table(&results.points());
  Report report;
  if (const double tolerance = page::add_sweep_figures(report.figures, results, table).value_or(0); tolerance > 0)
    html.paragraph("Some or all of the times are " + approximate_by(tolerance) + " at most; results.csv says which.");
  own.draw(table, counts.missing == 0, report);
  page::add_figures(html, report);
  report.figures.insert(report.figures.begin(), of_search.figures.begin(), of_search.figures.end());
  std::vector<std::string> failures;
  Count all_failures = 0;
  const auto add_failure = [&](Count point, const std::string& message) {
    if (++all_failures <= page::Html::max_items) failures.push_back(fmt::format("Point {}: {}", point, message));
  };
  std::vector<std::string> remarks;
  std::set<std::string> messages;
  results.for_each([&](const PointRecord& record) {
    if (record.rows.empty()) return add_failure(record.point, record.message);
    for (const PointRow& row : record.rows) {
      if (row.failure) add_failure(record.point, *row.failure);
    }
    if (!record.message.empty() && messages.insert(record.message).second && remarks.size() < page::Html::max_items)
      remarks.push_back(fmt::format("From point {}: {}", record.point, record.message));
  });
  html.list("Cautions and failed checks", remarks, messages.size());
  html.list("Failed points", failures, all_failures);
  html.listing("Experiment", folder.input());
  report.html = html.finish();
  return report;
}

}  // namespace fabricheck
