// The kinds of workload that the key `workload` can hold, and what their readers share.
#pragma once

#include "collectives/workloads/algorithm_keys.hpp"
#include "collectives/workloads/workload.hpp"

namespace fabricheck {

// What a workload's reader may know of the rest of the experiment.
struct WorkloadEnvironment {
  OwnAlgorithms own_algorithms;
  bool can_run_nccl = false;
  bool is_lockstep = false;
};

struct WorkloadKind {
  std::string_view name;  // also the key under `workload` that chooses it
  KeySection keys;
  Columns columns;  // all that its rows may have
  // `path` is "workload", or that of a neighbour's.
  std::shared_ptr<Workload> (*read)(KeyReader& keys, const std::string& path, const WorkloadEnvironment& environment);

  [[nodiscard]] std::string key() const { return "workload." + std::string(name); }
};

const std::vector<WorkloadKind>& workload_catalogue();
std::vector<KeySection> workload_sections();

// Null if the keys choose no kind.
std::shared_ptr<Workload> read_workload(KeyReader& keys, const std::string& path,
                                        const WorkloadEnvironment& environment);

// Reads `algorithms`, for a kind that has collectives. Without `has_roots` it leaves out broadcast and reduce.
AlgorithmsByCollective read_workload_algorithms(KeyReader& keys, const std::string& path,
                                                const WorkloadEnvironment& environment, bool has_roots);

// A kind that comes from a file calls this, since its ranks have no steps in common.
void refuse_lockstep(KeyReader& keys, const WorkloadEnvironment& environment);

}  // namespace fabricheck
