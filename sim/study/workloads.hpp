// Joins a workload to the rest of its experiment: its files, its ranks, and the key that its errors blame.
#pragma once

#include "sim/experiment/experiment.hpp"

namespace fabricheck {

// Reads the files of the job's workloads and the neighbours', and gives their notes. A file fixes its ranks.
std::vector<std::string> load_workloads(Experiment& experiment, bool is_scale_up_stated);

// The bandwidth of one of the workload's messages over that of an accelerator. It may take one port, or all of a
// server's.
double share_of_message(const Workload& workload, const ServerShape& server);

// The context of a workload that needs no graph.
JobContext context_of(JobShape shape, CostModel model);

// The context on these accelerators. It refers to the placement and the fabric.
JobContext context_of(JobShape shape, CostModel model, const Placement& placement, const Fabric& fabric);

// Throws if the workload's ranks could be accelerators or servers, and the experiment does not say which.
void require_one_kind_of_rank(const Workload& workload, const PlacementSpec& spec, const Fabric& fabric,
                              const Placement& taken = {});

// A workload names its keys as if it were the job's. This gives the error the key under the owner of the placement.
Error blamed(const Error& error, const Workload& workload, const PlacementSpec& owner);

template <class Work>
auto for_workload(const Workload& workload, const PlacementSpec& owner, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw blamed(error, workload, owner);
  }
}

}  // namespace fabricheck
