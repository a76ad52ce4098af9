// One collective on one buffer, by the program of an MSCCL file.
#pragma once

#include "collectives/workloads/algorithm_keys.hpp"
#include "collectives/workloads/workload.hpp"

namespace fabricheck {

namespace column {
inline constexpr const char* slices = "slices";
}  // namespace column

// `collective_key` is the key that asks for the algorithm's collective, and is blamed if the file has another.
// The workloads that come from this one by `with_size` share the file.
std::shared_ptr<Workload> msccl_workload(const NamedAlgorithm& named, Bytes size, const std::string& collective_key);

Columns msccl_columns();

}  // namespace fabricheck
