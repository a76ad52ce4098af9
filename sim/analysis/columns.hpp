// The columns of a result row. JSON, CSV, sweeps, pages and claims all take them from the one table in columns.cpp.
#pragma once

#include "sim/analysis/row.hpp"

namespace fabricheck {

// The names of those that other code reads back, or gives to the same quantity elsewhere.
namespace column {
inline constexpr const char *collective = "collective", *algorithm = "algorithm", *ranks = "ranks",
                            *size = "size_bytes", *engine = "engine", *model = "model_s", *simulated = "simulated_s",
                            *error = "error", *verdict = "verdict", *bus_bandwidth = "busbw_GBps",
                            *measured = "measured_s", *measured_error = "measured_error",
                            *rate_tolerance = "rate_tolerance", *nccl_algorithm = "nccl_algorithm",
                            *nccl_protocol = "nccl_protocol", *nccl_channels = "nccl_channels", *groups = "job_groups",
                            *fastest_group = "fastest_group_s", *port_bound = "port_bound_s", *slices = "slices";
inline std::string gap(std::size_t term) { return "gap_" + std::string(gap_names.at(term)) + "_s"; }
inline std::string step_term(std::size_t term) { return std::string(step_term_names.at(term)) + "_s"; }
}  // namespace column

Record row_record(const ResultRow& row);
Record prediction_record(const Prediction& prediction);

// The columns that every result has, without values.
Record empty_row_record();

// The same with those that only some have.
Record every_row_column();

// Those of a job whose rows have this in common.
std::vector<std::string> numeric_columns(const Prediction& blank);

}  // namespace fabricheck
