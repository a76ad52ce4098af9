#include <algorithm>

#include "common/text.hpp"
#include "sim/study/records.hpp"

namespace fabricheck {

Record audit_record(const GraphAudit& audit) {
  const std::optional<Distances>& distances = audit.distances;
  return {{"longest_path_switches", distances ? Value(distances->diameter + 1) : Value()},
          {"diameter", distances ? Value(distances->diameter) : Value()},
          {"mean_distance", distances ? or_null(distances->mean) : Value()},
          {"unused_ports", audit.unused_ports},
          {"bisection_gbps", audit.bisection_gbps},
          {"ports_within_radix", audit.ports_within_radix},
          {"rails_unmixed", audit.rails_unmixed},
          {"all_pairs_joined", audit.all_pairs_joined},
          {"spines_reach_all_leaves", audit.spines_reach_all_leaves}};
}

Value verdict_value(std::optional<Verdict> verdict) {
  return verdict ? Value(std::string(name_of(*verdict))) : Value();
}

Record sizing_record(const Sizing& sizing, const FabricSpec& spec) {
  Record record = closed_form_record(sizing, spec);
  for (const Field& field : sizing.even ? parts_record(*sizing.even, spec) : Record())
    record.push_back({"even_" + field.name, field.value});
  return record;
}

namespace {

void add_rows_remarks(std::vector<std::string>& texts, const StudyResult& result, Remark::Kind kind) {
  for (const ResultRow& row : result.rows) {
    for (const Remark& remark : row.remarks) {
      if (remark.kind == kind) texts.push_back(in_full(row, remark));
    }
  }
}

}  // namespace

std::string in_full(const ResultRow& row, const Remark& remark) { return row.workload().label() + ": " + remark.text; }

std::vector<std::string> failures_of(const StudyResult& result) {
  std::vector<std::string> failures;
  if (result.counts_verdict == Verdict::mismatch) failures.emplace_back("the counts are a mismatch");
  add_rows_remarks(failures, result, Remark::Kind::failure);
  for (const ClaimCheck& check : result.claims) {
    const std::string failure = "the claim " + check.claim.name + " fails";
    if (check.holds() == false && std::ranges::count(failures, failure) == 0) failures.push_back(failure);
  }
  return failures;
}

std::vector<std::string> cautions_of(const StudyResult& result) {
  std::vector<std::string> cautions = result.ranking.warnings;
  std::ranges::copy(texts_of(result.remarks, Remark::Kind::caution), std::back_inserter(cautions));
  add_rows_remarks(cautions, result, Remark::Kind::caution);
  return cautions;
}

std::vector<std::string> findings_of(const Experiment& experiment, const StudyResult& result) {
  std::vector<std::string> findings = texts_of(result.remarks, Remark::Kind::finding);
  if (const auto unpriced = name_unpriced(result.graph.value_or(result.sizing.formula), experiment.fabric))
    findings.push_back(*unpriced);
  std::ranges::copy(texts_of(result.remarks, Remark::Kind::caution), std::back_inserter(findings));
  return findings;
}

Record claim_fields(const Experiment& experiment, const StudyResult& result, std::optional<std::size_t> row) {
  Record fields;
  for (const ClaimSpec& claim : experiment.claims) {
    const auto check = std::find_if(result.claims.begin(), result.claims.end(), [&](const ClaimCheck& one) {
      return one.claim.name == claim.name && (!one.row || one.row == row);
    });
    const bool applies = check != result.claims.end();
    append(fields, {{"claim_" + claim.name, applies ? or_null(check->value) : Value()},
                    {"claim_" + claim.name + "_error", applies ? or_null(check->error()) : Value()}});
  }
  return fields;
}

std::vector<Record> result_records(const Experiment& experiment, const StudyResult& result) {
  const FabricSpec& spec = experiment.fabric;
  const Columns columns = experiment.columns();
  std::vector<Record> records;
  for (const ResultRow& row : result.rows) records.push_back(row_record(columns, row));
  for (const Prediction& prediction : result.predictions) {
    Record& record = records.emplace_back(prediction_record(columns, prediction));
    append(record, sizing_record(result.sizing, spec));
  }
  for (std::size_t row = 0; row < records.size(); ++row) append(records[row], claim_fields(experiment, result, row));
  if (!records.empty()) return records;

  for (const auto& [source, parts] : {std::pair("closed_form", std::optional(result.sizing.formula)),
                                      std::pair("even", result.sizing.even), std::pair("graph", result.graph)}) {
    if (!parts || (!result.sizing.has_formula && std::string_view(source) != "graph")) continue;
    Record& record = records.emplace_back(Record{{"source", std::string(source)}});
    append(record, parts_record(*parts, spec));
    record.push_back({"counts_verdict", verdict_value(result.counts_verdict)});
    for (const Field& field : result.audit ? audit_record(*result.audit) : Record()) {
      record.push_back({"audit_" + field.name, std::string_view(source) == "graph" ? field.value : Value()});
    }
    append(record, claim_fields(experiment, result, std::nullopt));
  }
  return records;
}

}  // namespace fabricheck
