// A StudyResult, the rows of a sweep and a calibration as JSON.
#include "common/table/json.hpp"

#include <algorithm>
#include <bit>
#include <istream>

#include "collectives/workloads/training/step_program.hpp"
#include "sim/output/formats.hpp"

namespace fabricheck {
namespace {

Json load_map_json(const LoadMap& map, const ResultRow& row) {
  Json json{{column::algorithm, row.prediction.algorithm.name}, {column::size, row.prediction.size}};
  if (row.prediction.is_workload()) json[column::size] = nullptr;
  for (const LoadMap::Node& node : map.nodes)
    json["nodes"].push_back(json_of(Record{{"name", node.name},
                                           {"tier", node.tier},
                                           {"group", node.group.empty() ? Value() : Value(node.group)},
                                           {"count", node.count}}));
  for (std::size_t i = 0; i < map.edges.size(); ++i) {
    const LoadMap::Edge& edge = map.edges[i];
    json["edges"].push_back(json_of(Record{{"from", Count{edge.from}},
                                           {"to", Count{edge.to}},
                                           {"cables", edge.cables},
                                           {"dead", edge.dead},
                                           {"load", row.edge_loads[i]}}));
  }
  return json;
}

Json timeline_json(const ResultRow& row) {
  const TrainingLayout& layout = row.prediction.step->layout;
  Json json{{"passes_per_stage", 2 * layout.micro_batches * layout.spec.interleave}, {"passes", Json::array()}};
  for (const auto& [stage, origin, start, end] : row.step.timeline) {
    const Pass pass = Pass::from_origin(narrow(origin), layout.spec.interleave);
    json["passes"].push_back({{"stage", narrow(stage)},
                              {"micro_batch", pass.micro_batch},
                              {"chunk", pass.chunk},
                              {"direction", pass.is_backward ? "backward" : "forward"},
                              {"start_s", start},
                              {"end_s", end}});
  }
  return json;
}

// The formula at the powers of two among the job's sizes. A line through a few sizes alone would be far off between
// them.
Json curves_json(const JobSpec& job, const JobShape& shape, const CostModel& model) {
  const auto [least, most] = std::minmax_element(job.sizes.begin(), job.sizes.end());
  Json curves = Json::array();
  for (const Algorithm& algorithm : job.algorithms) {
    if (algorithm.is_program()) continue;
    Json curve{{column::algorithm, algorithm.name}, {column::size, Json::array()}, {column::model, Json::array()}};
    for (Bytes size = std::bit_ceil(*least); size <= *most; size *= 2) {
      const double time = algorithm.predict(shape, model, real(size));
      if (time == HUGE_VAL) continue;
      curve[column::size].push_back(size);
      curve[column::model].push_back(time);
    }
    curves.push_back(std::move(curve));
  }
  return curves;
}

}  // namespace

std::string rows_as_json(const Node& experiment, const std::string& name, const std::vector<Record>& rows) {
  Json json = new_output();
  json["experiment"] = json_of(experiment);
  for (const Record& row : rows) json[name].push_back(json_of(row));
  return json_text(json);
}

std::string calibration_as_json(const Record& head, const std::vector<Record>& points,
                                const std::vector<std::string>& warnings) {
  Json json = new_output();
  json.update(json_of(head));
  for (const Record& point : points) json["points"].push_back(json_of(point));
  json["warnings"] = warnings;
  return json_text(json);
}

std::string result_as_json(const LoadedExperiment& loaded, const StudyResult& result) {
  const FabricSpec& spec = loaded.experiment.fabric;
  Json json = new_output();
  json["experiment"] = json_of(*loaded.resolved);
  json["closed_form"] = json_of(closed_form_record(result.sizing, spec));
  if (result.sizing.even) json["even"] = json_of(parts_record(*result.sizing.even, spec));
  for (const Prediction& prediction : result.predictions)
    json["predictions"].push_back(json_of(prediction_record(prediction)));
  for (const auto& [from, algorithm] : result.ranking.crossovers) {
    json["best_algorithms"].push_back({{"from_bytes", from}, {column::algorithm, algorithm}});
  }
  for (const Fit& fit : result.fits) json["fits"].push_back(json_of(fit_record(fit)));
  for (const Fastest& fastest : loaded.experiment.workload ? std::vector<Fastest>() : result.ranking.fastest) {
    json["fastest_algorithms"].push_back({{column::size, fastest.size},
                                          {column::algorithm, fastest.by_replay.front()},
                                          {"by_formula", fastest.by_formula}});
  }
  if (result.shape) json["ranking"] = result.ranking.sentences();
  if (result.graph) {
    json["graph"] = json_of(parts_record(*result.graph, spec));
    json["counts_verdict"] = json_of(verdict_value(result.counts_verdict));
  }
  json["findings"] = result.findings;
  if (const auto unpriced = name_unpriced(result.graph.value_or(result.sizing.formula), spec))
    json["findings"].push_back(*unpriced);
  for (const std::string& caution : result.model_cautions) json["findings"].push_back(caution);
  for (const std::string& caution : result.claim_cautions) json["findings"].push_back(caution);
  if (result.audit) json["audit"] = json_of(audit_record(*result.audit));
  if (!result.rows.empty()) {
    for (const Record& row : result_records(loaded.experiment, result)) json["results"].push_back(json_of(row));
    json["explanations"] = Json::array();
  }
  for (const ResultRow& row : result.rows) {
    for (const Explanation& explanation : row.explanations) json["explanations"].push_back(in_full(row, explanation));
  }
  for (const ResultRow& row : result.rows) {
    if (!row.step.timeline.empty()) json["timeline"] = timeline_json(row);
    if (!row.edge_loads.empty()) json["link_loads"].push_back(load_map_json(*result.load_map, row));
  }
  if (result.shape) json["curves"] = curves_json(loaded.experiment.job, *result.shape, result.model);
  for (const ClaimCheck& check : result.claims) {
    const Prediction* row = check.row ? &result.prediction(*check.row) : nullptr;
    json["claims"].push_back(
        json_of(Record{{"name", check.claim.name},
                       {"predicts", check.claim.predicts},
                       {column::algorithm, row != nullptr ? Value(row->algorithm.name) : Value()},
                       {column::size, row != nullptr && !row->is_workload() ? Value(row->size) : Value()},
                       {"value", or_null(check.value)},
                       {"ours", or_null(check.ours)},
                       {"error", or_null(check.error())},
                       {"within", or_null(check.claim.within)},
                       {"holds", or_null(check.holds())}}));
  }
  return json_text(json);
}

}  // namespace fabricheck
