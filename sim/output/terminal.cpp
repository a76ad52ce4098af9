// A StudyResult for people.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "common/text.hpp"
#include "common/tolerances.hpp"
#include "sim/output/formats.hpp"

namespace fabricheck {
namespace {

constexpr Table::Align left = Table::Align::left;

Table::Cell verdict_cell(Verdict verdict) {
  return {std::string(name_of(verdict)),
          verdict == Verdict::match ? Ink::green : (verdict == Verdict::explained ? Ink::yellow : Ink::red)};
}

std::string describe_scale_up(const FabricSpec& spec) {
  if (!spec.scale_up) return "no scale-up links";
  return fmt::format("scale-up links of {} in domains of {}",
                     format_bytes_per_second(spec.scale_up->bandwidth.bytes_per_second),
                     counted(spec.domain_size(), "accelerator"));
}

std::string heading(const Experiment& experiment, const Sizing& sizing, const Style& style) {
  const FabricSpec& spec = experiment.fabric;
  const Count domain = spec.domain_size();
  const std::string domains = domain <= spec.server.accelerators
                                  ? ""
                                  : " and " + counted(ceil_div(sizing.accelerators, domain), "scale-up domain");
  return fmt::format("{}: {}, {} in {}\n  {}\n  {}\n  by formula: bisection {}, sustained {} per accelerator\n",
                     style(Ink::bold, printable(experiment.name)), spec.kind(),
                     counted(sizing.accelerators, "accelerator"), counted(sizing.servers, "server") + domains,
                     replace_all(sizing.summary, "\n", "\n  "), describe_scale_up(spec),
                     format_gbps(sizing.bisection.gbps()), format_gbps(sizing.sustained.gbps()));
}

std::string part_label(std::string name) {
  if (name == "power_w") return "power (W)";
  if (name == "aoc_ends") return "AOC ends";
  const std::size_t last = name.rfind('_');
  std::replace(name.begin(), name.end(), '_', '-');
  return last == std::string::npos ? name : "  " + name.substr(0, last);
}

std::string parts_section(const FabricSpec& spec, const StudyResult& result, const Style& style) {
  const Sizing& sizing = result.sizing;
  std::vector<Table::Column> columns{{"parts", left}};
  std::vector<Record> lists;
  const auto add = [&](const char* title, const std::optional<Parts>& parts) {
    if (!parts) return;
    columns.push_back({title});
    lists.push_back(parts_record(*parts, spec));
  };
  add("formula", sizing.formula);
  if (!result.graph || sizing.even != sizing.formula) add("even wiring", sizing.even);
  add("graph", result.graph);

  Table table(columns);
  for (std::size_t i = 0; i < lists.front().size(); ++i) {
    std::vector<Table::Cell> row{part_label(lists.front()[i].name)};
    double sum = 0;
    for (const Record& list : lists) {
      const double number = as_number(list[i].value).value_or(0);
      const auto* exact = std::get_if<Count>(&list[i].value);
      sum += number;
      row.emplace_back(exact != nullptr ? format_count(*exact) : format_amount(number),
                       list[i].value == lists.front()[i].value ? Ink::plain : Ink::yellow);
    }
    if (sum > 0 || (lists.front()[i].name == "cost" && as_number(lists.front()[i].value))) table.add(std::move(row));
  }
  std::string out = "\n" + table.render(style);
  if (result.counts_verdict) {
    const Table::Cell verdict = verdict_cell(*result.counts_verdict);
    out += "\n  counts: " + style(verdict.ink, verdict.text) + "\n";
  }
  if (result.audit && !result.counts_verdict) out += "\n";
  if (const auto& audit = result.audit) {
    out += fmt::format("  audit: longest path {}, {}, bisection {} (an upper bound)\n",
                       counted(audit->longest_path_switches, "switch", "switches"),
                       counted(audit->unused_ports, "unused port"), format_gbps(audit->bisection_gbps));
  }
  return out + (result.counts_verdict || result.audit || result.findings.empty() ? "" : "\n") +
         bullets(result.findings);
}

std::string job_heading(const Experiment& experiment, const Prediction& first, const Style& style) {
  const Cost& cost = first.cost;
  const std::string what = first.is_workload() ? first.algorithm.name : std::string(name_of(experiment.job.collective));
  const std::string job =
      fmt::format("\n{} over {}{}", style(Ink::bold, what),
                  first.groups ? counted(*first.groups, "group") + " of " : "", counted(first.ranks, "rank"));
  if (std::ranges::all_of(experiment.job.algorithms, &Algorithm::is_nccl)) return job + "\n";
  return fmt::format("{}: alpha {}, beta {}{}\n", job, format_seconds(cost.alpha, 4),
                     format_bytes_per_second(cost.beta),
                     cost.gamma == 0 ? "" : ", reducing at " + format_bytes_per_second(1 / cost.gamma));
}

std::string measured_text(const Prediction& prediction) {
  return prediction.measured ? format_seconds(*prediction.measured, 5) : "-";
}

std::string choice_text(const Prediction& prediction) {
  if (prediction.algorithm.slices) return counted(*prediction.algorithm.slices, "slice");
  if (!prediction.nccl) return {};
  return fmt::format("{}, {}, {}", name_of(prediction.nccl->algorithm), name_of(prediction.nccl->protocol),
                     counted(prediction.nccl->channels, "channel"));
}

std::string predictions_section(const Experiment& experiment, const StudyResult& result, const Style& style) {
  const JobSpec& job = experiment.job;
  std::vector<Table::Column> columns{{"predicted"}};
  for (const Algorithm& algorithm : job.algorithms) columns.push_back({algorithm.name});
  if (job.measured) columns.push_back({"measured"});
  for (const Algorithm& algorithm : job.algorithms) {
    if (algorithm.is_nccl() || algorithm.origin == Origin::file) columns.push_back({algorithm.name + " runs", left});
  }
  Table table(columns);
  for (std::size_t size = 0; size < job.sizes.size(); ++size) {
    std::vector<double> times;
    for (std::size_t i = size; i < result.predictions.size(); i += job.sizes.size())
      times.push_back(result.predictions[i].time);
    const double best = *std::min_element(times.begin(), times.end());
    std::vector<Table::Cell> row{experiment.workload ? "time" : format_size(job.sizes[size])};
    for (const double time : times) row.emplace_back(format_seconds(time), time == best ? Ink::green : Ink::plain);
    if (job.measured) row.emplace_back(measured_text(result.predictions[size]));
    for (std::size_t i = size; i < result.predictions.size(); i += job.sizes.size()) {
      if (const std::string choice = choice_text(result.predictions[i]); !choice.empty()) row.emplace_back(choice);
    }
    table.add(std::move(row));
  }

  const std::vector<std::string> ranking = result.ranking.sentences();
  return job_heading(experiment, result.predictions.front(), style) + "\n" + table.render(style) +
         (ranking.empty() ? "" : "\n" + bullets(ranking));
}

// The terms that matter, largest first.
std::string causes_of(const ResultRow& row, double tolerance) {
  std::vector<std::pair<double, std::string>> terms;
  for (std::size_t i = 0; i < row.gaps.size(); ++i) {
    const double gap = row.gaps.at(i);
    if (std::fabs(gap) <= std::max(tolerance, tolerance::replay) * row.prediction.time / real(row.gaps.size()))
      continue;
    terms.emplace_back(-std::fabs(gap),
                       fmt::format("{} {}{}", gap_names.at(i), gap > 0 ? "+" : "", format_seconds(gap, 3)));
  }
  std::sort(terms.begin(), terms.end());
  std::vector<std::string> texts;
  for (const auto& [order, text] : terms) {
    if (texts.size() < 2 || order < terms.front().first / 20)
      texts.push_back(text);  // a third only if it is not slight
  }
  return join(texts, ", ");
}

// An algorithm's gap has the same causes at every size, so each is explained only where it costs most time.
std::vector<std::string> main_explanations(const std::vector<ResultRow>& rows) {
  using enum Explanation::Kind;
  const auto topic = [](const ResultRow& row, const Explanation& explanation) {
    return std::tuple(row.prediction.algorithm.name, explanation.kind, explanation.term);
  };
  std::map<std::tuple<std::string, Explanation::Kind, Gap>, std::pair<double, const ResultRow*>> largest;
  for (const ResultRow& row : rows) {
    for (const Explanation& explanation : row.explanations) {
      const double seconds = explanation.kind == term ? std::fabs(row.gap(explanation.term)) : row.simulated;
      auto& holder = largest[topic(row, explanation)];
      constexpr double clearly_more = 1.001;  // of sizes that cost alike, the first is shown
      if (seconds > holder.first * clearly_more) holder = {seconds, &row};
    }
  }
  std::vector<std::string> sentences;
  for (const ResultRow& row : rows) {
    for (const Explanation& explanation : row.explanations) {
      if (explanation.kind == caution || explanation.kind == failure || largest[topic(row, explanation)].second == &row)
        sentences.push_back(in_full(row, explanation));
    }
  }
  return sentences;
}

using Cells = std::vector<std::pair<Table::Column, Table::Cell>>;

// Which columns there are depends only on what all the rows have in common.
Cells cells_of(const ResultRow& row, double tolerance) {
  const Prediction& prediction = row.prediction;
  const auto percent = [](std::optional<double> error) { return error ? format_percent(*error) : "-"; };
  Cells cells;
  const auto add = [&cells](bool is_shown, const Table::Column& column, const Table::Cell& cell) {
    if (is_shown) cells.emplace_back(column, cell);
  };
  add(true, {prediction.is_workload() ? "workload" : "algorithm", left}, prediction.algorithm.name);
  add(!prediction.is_workload(), {"size"}, format_size(prediction.size));
  add(prediction.job_has_nccl || prediction.job_has_files, {"runs", left}, choice_text(prediction));
  add(true, {"predicted"}, format_seconds(prediction.time));
  add(prediction.job_has_programs, {"busiest port"}, format_seconds(row.port_bound));
  add(true, {"simulated"}, format_seconds(row.simulated));
  add(prediction.groups.has_value(), {"fastest group"}, format_seconds(row.fastest_group));
  add(true, {"error"}, percent(row.error()));
  add(prediction.has_log, {"measured"}, measured_text(prediction));
  add(prediction.has_log, {"sim. vs measured"}, percent(row.error_from_log(row.simulated)));
  add(!prediction.is_workload(), {"bus GB/s"}, row.bus_bandwidth() ? fmt::format("{:.2f}", *row.bus_bandwidth()) : "-");
  add(true, {"verdict", left}, verdict_cell(row.verdict));
  add(true, {"causes", left}, causes_of(row, tolerance));
  return cells;
}

std::string fits_section(const std::vector<Fit>& fits, const Style& style) {
  Table table({{"formula fitted to the replay", left}, {"alpha"}, {"beta"}, {"worst residual"}, {"at"}});
  for (const Fit& fit : fits) {
    table.add({fit.algorithm, format_seconds(fit.alpha, 4), fit.beta ? format_bytes_per_second(*fit.beta) : "-",
               format_percent(fit.worst_residual), fit.worst_residual == 0 ? "" : format_size(fit.worst_size)});
  }
  return table.render(style);
}

std::string results_section(const Experiment& experiment, const StudyResult& result, const Style& style) {
  std::vector<Table::Column> columns;
  for (const auto& [column, cell] : cells_of(result.rows.front(), 0)) columns.push_back(column);
  Table table(columns);
  const std::vector<std::string> explanations = main_explanations(result.rows);
  const std::vector<std::string> ranking = result.ranking.sentences();
  std::string previous;
  for (const ResultRow& row : result.rows) {
    const bool is_first = std::exchange(previous, row.prediction.algorithm.name) != row.prediction.algorithm.name;
    if (is_first && &row != result.rows.data() && experiment.job.sizes.size() > 1) table.add_gap();
    std::vector<Table::Cell> cells;
    for (const auto& [column, cell] : cells_of(row, experiment.simulation.tolerance)) cells.push_back(cell);
    table.add(std::move(cells));
  }
  const double rate_tolerance = experiment.simulation.rate_tolerance.value_or(0);
  const std::string how =
      fmt::format("  engine {}{}, {} routing, {} pacing{}\n\n", result.rows.front().engine,
                  experiment.simulation.engine == "both" ? " (SimGrid and flow)" : "",
                  experiment.routing.policy, name_of(experiment.simulation.pacing),
                  rate_tolerance > 0 ? "; " + style(Ink::yellow, approximate_by(rate_tolerance)) : "");
  return job_heading(experiment, result.rows.front().prediction, style) + how + table.render(style) +
         (explanations.empty() ? "" : "\n" + bullets(explanations)) + (ranking.empty() ? "" : "\n" + bullets(ranking));
}

}  // namespace

std::string in_full(const ResultRow& row, const Explanation& explanation) {
  return row.prediction.name() + ": " + explanation.sentence;
}

std::string result_as_table(const Experiment& experiment, const StudyResult& result, const Style& style) {
  std::string out = heading(experiment, result.sizing, style) + parts_section(experiment.fabric, result, style);
  if (!result.predictions.empty()) out += predictions_section(experiment, result, style);
  if (!result.rows.empty()) out += results_section(experiment, result, style);
  if (result.step && result.shape) out += "\n" + step_as_table(result, style);
  if (!result.fits.empty()) out += "\n" + fits_section(result.fits, style);
  if (!result.model_cautions.empty()) out += "\n" + bullets(result.model_cautions);
  if (!result.claims.empty()) out += "\n" + claims_as_table(result, style);
  return out;
}

}  // namespace fabricheck
