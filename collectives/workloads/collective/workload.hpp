// One collective on one buffer, by an algorithm of the catalogue or of the user's formulas.
#pragma once

#include "collectives/workloads/workload.hpp"

namespace fabricheck {

namespace column {
inline constexpr const char *nccl_algorithm = "nccl_algorithm", *nccl_protocol = "nccl_protocol",
                            *nccl_channels = "nccl_channels";
}  // namespace column

std::shared_ptr<Workload> collective_workload(const Algorithm& algorithm, Bytes size);

// What `nccl` chose.
Columns nccl_columns();

}  // namespace fabricheck
