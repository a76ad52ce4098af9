#include "sim/study/sweep/slurm.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "common/files.hpp"
#include "common/inputs.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

std::string for_shell(const std::filesystem::path& path) {
  return escape_shell(std::filesystem::weakly_canonical(std::filesystem::absolute(path)).string());
}

// A file that is right already is left alone, so that input.json may be the input that the scripts are written from.
void write_file(const std::string& path, const std::string& text) {
  std::ostringstream present;
  present << std::ifstream(path).rdbuf();
  if (present.str() == text) return;
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace

// No path stands in an #SBATCH line, where Slurm has quoting rules of its own. The number of shards is written out,
// because Slurm's own count changes when some tasks are submitted again. `exec` lets the warning of the time limit
// reach the program.
void write_slurm_scripts(const Folder& folder, const Snapshot& snapshot, Count shards, unsigned cores,
                         const std::vector<std::string>& options) {
  const std::string program = for_shell("/proc/self/exe");
  std::string passed;
  for (const std::string& option : options) passed += " " + escape_shell(option);
  for (const char* script : {"sweep.sbatch", "collect.sbatch"}) require_not_input(folder.file(script));
  write_file(folder.file("input.json"), snapshot.text);
  write_file(folder.file("sweep.sbatch"),
             fmt::format("#!/bin/sh\n"
                         "#SBATCH --job-name=fabricheck-sweep\n"
                         "#SBATCH --array=0-{}\n"
                         "#SBATCH --ntasks=1\n"
                         "#SBATCH --cpus-per-task={}\n"
                         "#SBATCH --signal=B:USR1@120\n"
                         "#SBATCH --output=slurm-%A_%a.out\n"
                         "exec {} sweep {} --out {} --shard \"$SLURM_ARRAY_TASK_ID/{}\"{}\n",
                         shards - 1, std::max(cores, 1U), program, for_shell(folder.file("input.json")),
                         for_shell(folder.path()), shards, passed));
  write_file(folder.file("collect.sbatch"), fmt::format("#!/bin/sh\n"
                                                        "#SBATCH --job-name=fabricheck-collect\n"
                                                        "#SBATCH --ntasks=1\n"
                                                        "#SBATCH --output=slurm-collect-%j.out\n"
                                                        "exec {} collect {}\n",
                                                        program, for_shell(folder.path())));
  folder.set_shards(shards);
}

bool has_slurm_script(const Folder& folder, Count shards) {
  std::ifstream script(folder.file("sweep.sbatch"));
  for (std::string line; std::getline(script, line);) {
    if (line.find(fmt::format("$SLURM_ARRAY_TASK_ID/{}\"", shards)) != std::string::npos) return true;
  }
  return false;
}

std::string submit_command(const Folder& folder, const std::string& array) {
  return fmt::format(
      "(cd {} && job=$(sbatch --parsable {}sweep.sbatch) && sbatch --dependency=\"afterany:${{job%%;*}}\" "
      "collect.sbatch)",
      for_shell(folder.path()), array.empty() ? "" : "--array=" + array + " ");
}

}  // namespace fabricheck
