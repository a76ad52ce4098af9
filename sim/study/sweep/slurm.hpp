// The scripts that run a sweep as a Slurm job array.
#pragma once

#include <string>
#include <vector>

#include "sim/study/sweep/folder.hpp"

namespace fabricheck {

// Writes a job array that runs one shard in each task, and the job that collects after it. They run this very program
// on the folder's own copy of the experiment, so later edits of the original do not reach them. `options` are passed on
// to each shard; each task asks for `cores`, or for one.
void write_slurm_scripts(const Folder& folder, const Snapshot& snapshot, Count shards, unsigned cores,
                         const std::vector<std::string>& options);

bool has_slurm_script(const Folder& folder, Count shards);

// The shell command that submits both. With `array`, only those tasks.
std::string submit_command(const Folder& folder, const std::string& array = {});

}  // namespace fabricheck
