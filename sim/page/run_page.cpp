// The page of one fabric and its job.
#include <fmt/format.h>

#include <map>

#include "common/text.hpp"
#include "common/units.hpp"
#include "sim/page/own_figures.hpp"
#include "sim/page/pages.hpp"

namespace fabricheck::page {
namespace {

std::vector<Record> curve_points(const Json& json) {
  std::vector<Record> points;
  for (const Json& curve : json.value("curves", Json::array())) {
    for (std::size_t i = 0; i < curve.at(column::size).size(); ++i) {
      points.push_back({{column::algorithm, curve.at(column::algorithm).get<std::string>()},
                        {column::size, curve.at(column::size).at(i).get<double>()},
                        {column::model, curve.at(column::model).at(i).get<double>()}});
    }
  }
  return points;
}

std::string verdict_counts(const std::vector<Record>& rows) {
  std::map<std::string, Count> counts;
  for (const Record& row : rows) ++counts[text_in(row, column::verdict)];
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : counts) parts.push_back(format_count(count) + " " + verdict);
  return join(parts, ", ");
}

}  // namespace

Report report_of_run(const Json& json, const FigureSpecs& specs) {
  const Record head = record_of(json);
  const std::vector<Record> results = records_under(json, "results");
  const std::vector<Record> predictions = records_under(json, "predictions");
  const std::vector<Record>& rows = results.empty() ? predictions : results;

  const OwnFigures own(experiment_in(json), specs);
  Report report;
  Figures& figures = report.figures;
  add_size_figures(figures, rows, curve_points(json), own.claims());
  add_nccl_figure(figures, rows);
  if (json.contains("timeline") && !rows.empty())
    add_timeline_figure(figures, rows[0], records_under(json.at("timeline"), "passes"),
                        json.at("timeline").at("passes_per_stage"));
  const std::size_t before_step = figures.size();
  if (!rows.empty()) add_step_figure(figures, rows[0]);
  if (figures.size() == before_step) add_gap_figure(figures, results);
  add_counts_figure(figures, record_of(json.at("closed_form")),
                    json.contains("graph") ? record_of(json.at("graph")) : Record(),
                    json.contains("counts_verdict") && json.at("counts_verdict").is_null());
  std::size_t number = 0;
  for (const Json& loads : json.value("link_loads", Json::array()))
    add_fabric_figure(figures, {record_of(loads), records_under(loads, "nodes"), records_under(loads, "edges")},
                      ++number);

  if (!own.empty()) {
    RowTable table = own.table(nullptr);
    const Record counts = record_of(json.at(json.contains("graph") ? "graph" : "closed_form"));
    for (const Record& row : rows) table.add(0, row, counts);
    own.draw(table, !results.empty(), report);
  }

  const std::string name = text_in(record_of(json.at("experiment")), "name");
  Html html(name.empty() ? "fabricheck report" : name);
  std::string summary;
  if (!results.empty()) {
    const bool is_workload = value_of(results[0], column::collective) == Value();
    const std::optional<double> groups = number_in(results[0], column::groups);
    summary = fmt::format("{} on {}{} ranks, {} engine. Times: {}. ",
                          text_in(results[0], is_workload ? column::algorithm : column::collective),
                          groups ? fmt::format("{} groups of ", *groups) : "", text_in(results[0], column::ranks),
                          text_in(results[0], column::engine), verdict_counts(results));
  }
  if (const double tolerance = results.empty() ? 0 : number_in(results[0], column::rate_tolerance).value_or(0);
      tolerance > 0)
    summary += "They are " + approximate_by(tolerance) + ". ";
  if (const std::string verdict = text_in(head, "counts_verdict"); !verdict.empty())
    summary += "Counts: " + verdict + ". ";
  const Json scale_up = json.at("experiment").value("fabric", Json::object()).value("scale_up", Json());
  summary += scale_up.is_object() ? "Scale-up links of " + text_in(record_of(scale_up), "bandwidth") + ". "
                                  : "No scale-up links. ";
  html.paragraph(summary + "Computed by fabricheck " + text_in(head, "version") + ".");
  add_figures(html, report);
  for (const auto& [key, heading] : {std::pair{"ranking", "The fastest algorithm"}, std::pair{"findings", "Findings"},
                                     std::pair{"explanations", "Explanations"}}) {
    const auto sentences = json.value(key, std::vector<std::string>());
    html.list(heading, sentences, sentences.size());
  }
  html.table(results.empty() ? "Predictions" : "Results", rows,
             {column::algorithm, column::size, column::model, column::simulated, column::error, column::measured,
              column::measured_error, column::bus_bandwidth, column::verdict, column::nccl_algorithm,
              column::nccl_protocol, column::nccl_channels, column::fastest_group, column::port_bound, column::slices,
              "tokens_per_second", "network_share", "busiest_tier"});
  html.table("Each formula fitted to its replays", records_under(json, "fits"),
             {column::algorithm, "alpha_s", "beta_Bps", "worst_residual", "worst_size_bytes"});
  html.table("Claims", records_under(json, "claims"),
             {"name", column::algorithm, column::size, "value", "ours", "error", "holds"});
  html.listing("Experiment", json_text(json.at("experiment")));
  report.html = html.finish();
  return report;
}

}  // namespace fabricheck::page
