// A StudyResult as flat records and sentences, from which every output is written.
#pragma once

#include "sim/experiment/experiment.hpp"
#include "sim/study/result.hpp"

namespace fabricheck {

// The rows of the CSV: from `run` the results; from `size` each prediction with the closed forms; from `build` a parts
// list for each way of counting.
std::vector<Record> result_records(const Experiment& experiment, const StudyResult& result);

Record audit_record(const GraphAudit& audit);
Value verdict_value(std::optional<Verdict> verdict);

// The closed forms, then the even wiring's parts with "even_" before their names.
Record sizing_record(const Sizing& sizing, const FabricSpec& spec);

// All the remarks on the whole, cautions too.
std::vector<std::string> findings_of(const Experiment& experiment, const StudyResult& result);

// Each check and claim that failed.
std::vector<std::string> failures_of(const StudyResult& result);

// The reasons to distrust its figures, for the outputs that have no place for every sentence.
std::vector<std::string> cautions_of(const StudyResult& result);

// The columns that the claims add to a row: each one's value and error. A claim about the fabric is in every row.
Record claim_fields(const Experiment& experiment, const StudyResult& result, std::optional<std::size_t> row);

// One of the row's remarks, as in "ring at 1 GiB: ...".
std::string in_full(const ResultRow& row, const Remark& remark);

}  // namespace fabricheck
