#include "sim/analysis/columns.hpp"

#include <functional>

namespace fabricheck {
namespace {

// A predicted column needs no replay. An optional one is left out of a row that has no value for it.
enum Trait : unsigned {
  is_text = 1,
  is_predicted = 2,
  needs_log = 4,
  is_optional = 8,
  needs_nccl = 16,
  needs_groups = 32,
  needs_programs = 64,
  needs_files = 128,
  needs_training = 256
};

struct Column {
  std::string name;
  unsigned traits;
  std::function<Value(const ResultRow&)> value;
};

Value unless_workload(const ResultRow& row, const Value& value) {
  return row.prediction.is_workload() ? Value() : value;
}

std::vector<Column> with_step_columns(std::vector<Column> columns) {
  using Row = const ResultRow&;
  constexpr unsigned by_formula = needs_training | is_predicted;
  for (const std::size_t term : step_terms)
    columns.push_back(
        {column::step_term(term), by_formula, [term](Row row) { return row.prediction.step->terms.at(term); }});
  columns.insert(columns.end(),
                 {{"network_share", needs_training, [](Row row) { return row.step.network_share; }},
                  {"tokens_per_second", needs_training, [](Row row) { return row.step.tokens_per_second; }},
                  {"busiest_tier", needs_training | is_text, [](Row row) { return or_null(row.step.busiest_tier); }},
                  {"busiest_tier_load", needs_training, [](Row row) { return row.step.busiest_load; }}});
  for (std::size_t axis = 0; axis < parallel_axes; ++axis) {
    const std::string name(step_term_names.at(axis));
    columns.insert(
        columns.end(),
        {{"model_" + name + "_transfers", by_formula,
          [axis](Row row) { return row.prediction.step->traffic.at(axis).transfers; }},
         {name + "_transfers", needs_training, [axis](Row row) { return row.step.traffic.at(axis).transfers; }},
         {"model_" + name + "_bytes", by_formula,
          [axis](Row row) { return row.prediction.step->traffic.at(axis).bytes; }},
         {name + "_bytes", needs_training, [axis](Row row) { return row.step.traffic.at(axis).bytes; }}});
  }
  return columns;
}

// A release's columns keep their order, so a new one goes at the end.
const std::vector<Column>& result_columns() {
  using Row = const ResultRow&;
  const auto gap = [](Gap term) {
    return Column{column::gap(index(term)), 0, [term](Row row) { return row.gap(term); }};
  };
  const auto of_nccl = [](const char* name, unsigned traits, Value (*value)(const NcclChoice&)) {
    return Column{name, traits | needs_nccl | is_predicted,
                  [value](Row row) { return row.prediction.nccl ? value(*row.prediction.nccl) : Value(); }};
  };
  // clang-format off
  static const std::vector<Column> columns = with_step_columns({
      {column::collective, is_text, [](Row row) { return unless_workload(row, std::string(name_of(row.prediction.algorithm.collective))); }},
      {column::algorithm, is_text | is_predicted, [](Row row) { return row.prediction.algorithm.name; }},
      {column::ranks, is_predicted, [](Row row) { return row.prediction.ranks; }},
      {column::size, is_predicted, [](Row row) { return unless_workload(row, row.prediction.size); }},
      {column::engine, is_text, [](Row row) { return row.engine; }},
      {"alpha_s", 0, [](Row row) { return row.prediction.cost.alpha; }},
      {"beta_Bps", 0, [](Row row) { return row.prediction.cost.beta; }},
      {column::model, is_predicted, [](Row row) { return row.prediction.time; }},
      {column::simulated, 0, [](Row row) { return row.simulated; }},
      {column::error, 0, [](Row row) { return or_null(row.error()); }},
      gap(Gap::schedule), gap(Gap::latency), gap(Gap::bandwidth), gap(Gap::late), gap(Gap::contention), gap(Gap::neighbours),
      {column::verdict, is_text, [](Row row) { return std::string(name_of(row.verdict)); }},
      {"algbw_GBps", 0, [](Row row) { return or_null(row.algorithm_bandwidth()); }},
      {column::bus_bandwidth, 0, [](Row row) { return or_null(row.bus_bandwidth()); }},
      {"transfers", 0, [](Row row) { return row.transfers; }},
      {"transfers_replayed", 0, [](Row row) { return row.transfers_replayed; }},
      {"peak_flows_per_link", 0, [](Row row) { return row.peak_flows; }},
      {"bottleneck", is_text, [](Row row) { return or_null(row.bottleneck); }},
      {column::measured, needs_log | is_predicted, [](Row row) { return or_null(row.prediction.measured); }},
      {"measured_model_error", needs_log | is_predicted, [](Row row) { return or_null(row.error_from_log(row.prediction.time)); }},
      {column::measured_error, needs_log, [](Row row) { return or_null(row.error_from_log(row.simulated)); }},
      {column::rate_tolerance, is_optional, [](Row row) { return or_null(row.rate_tolerance); }},
      of_nccl(column::nccl_algorithm, is_text, [](const NcclChoice& choice) -> Value { return std::string(name_of(choice.algorithm)); }),
      of_nccl(column::nccl_protocol, is_text, [](const NcclChoice& choice) -> Value { return std::string(name_of(choice.protocol)); }),
      of_nccl(column::nccl_channels, 0, [](const NcclChoice& choice) -> Value { return choice.channels; }),
      {column::groups, needs_groups | is_predicted, [](Row row) { return or_null(row.prediction.groups); }},
      {column::fastest_group, needs_groups, [](Row row) { return row.fastest_group; }},
      {column::port_bound, needs_programs, [](Row row) { return row.port_bound; }},
      {column::slices, needs_files | is_predicted, [](Row row) { return or_null(row.prediction.algorithm.slices); }}});
  // clang-format on
  return columns;
}

bool is_shown(const Column& column, const ResultRow& row) {
  if ((column.traits & is_optional) != 0) return column.value(row) != Value();
  if ((column.traits & needs_nccl) != 0) return row.prediction.job_has_nccl;
  if ((column.traits & needs_training) != 0) return row.prediction.is_training;
  if ((column.traits & needs_groups) != 0) return row.prediction.groups.has_value();
  if ((column.traits & needs_programs) != 0) return row.prediction.job_has_programs;
  if ((column.traits & needs_files) != 0) return row.prediction.job_has_files;
  return row.prediction.has_log || (column.traits & needs_log) == 0;
}

Record record_with(const ResultRow& row, unsigned traits) {
  Record record;
  for (const Column& column : result_columns()) {
    if (is_shown(column, row) && (column.traits & traits) == traits) record.push_back({column.name, column.value(row)});
  }
  return record;
}

}  // namespace

Record row_record(const ResultRow& row) { return record_with(row, 0); }
Record prediction_record(const Prediction& prediction) { return record_with({prediction}, is_predicted); }

Record empty_row_record() {
  Record record;
  for (const Column& column : result_columns()) {
    if (is_shown(column, {})) record.push_back({column.name, {}});
  }
  return record;
}

Record every_row_column() {
  Record record;
  for (const Column& column : result_columns()) record.push_back({column.name, {}});
  return record;
}

std::vector<std::string> numeric_columns(const Prediction& blank) {
  std::vector<std::string> names;
  for (const Column& column : result_columns()) {
    if (is_shown(column, {blank}) && (column.traits & is_text) == 0) names.push_back(column.name);
  }
  return names;
}

}  // namespace fabricheck
