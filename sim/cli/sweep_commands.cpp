// sweep and collect.
#include <fmt/format.h>

#include "common/text.hpp"
#include "sim/cli/loading.hpp"
#include "sim/study/sweep/results.hpp"
#include "sim/study/sweep/slurm.hpp"

namespace fabricheck {
namespace {

Shard parse_shard(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const Shard shard = parts.size() == 2 ? Shard{parse_count(parts[0]), parse_count(parts[1])} : Shard{0, 0};
  if (shard.number >= shard.of || shard.of > max_shards)
    throw bad_input(in_quotes(text) + " is not I/N with I from 0 to N - 1, as in 0/8");
  return shard;
}

Status dry_run(const Sweep& sweep, Console& console) {
  constexpr Count max_shown = 20;
  const Points& points = sweep.points();
  Count invalid = 0;
  sweep.validate([&](Count point, const Error& error) {
    if (++invalid <= max_shown)
      Console::error(fmt::format("{}: {}", describe_point(points.label(point)), error.what()));
  });
  console.print(fmt::format("{} point{}, {} invalid\n", points.size(), points.size() == 1 ? "" : "s", invalid));
  return invalid == 0 ? Status::fine : Status::bad_input;
}

void print_counts(const Folder& folder, const SweepResults& results, Console& console) {
  const Count total = results.points().size();
  const PointCounts counts = results.counts();
  const std::string where =
      points_only_in_table(folder, results) > 0 ? "the journals of " + folder.path() : folder.file("results.csv");
  console.print(fmt::format(
      "{} of {} points in {}, {} failed{}{}\n", total - counts.missing, total, printable(where), counts.failed,
      counts.failed_in_part == 0 ? "" : fmt::format(" ({} only in some rows)", counts.failed_in_part),
      counts.failed_checks == 0 ? "" : fmt::format(", {} with a failed check or claim", counts.failed_checks)));
  if (counts.missing == 0) return;

  const Count count = folder.shards().value_or(1);
  const std::string array = missing_shards(folder, results, count);
  const bool has_script = has_slurm_script(folder, count);
  console.print(fmt::format(
      "{} missing, in these of {}: --array={}\n{}\n", counted(counts.missing, "point"), counted(count, "shard"), array,
      has_script ? "to run them: " + submit_command(folder, array) : "run the same sweep again to finish it"));
}

Status collect(const Arguments& arguments, const Folder& folder, Console& console) {
  const SweepResults results(folder);
  const bool is_json = arguments.format == "json";
  SweepTables tables;
  for (const std::string& note : write_tables(folder, results, is_json ? &tables : nullptr)) console.note(note);
  if (is_json) {
    console.print(sweep_as_json(folder, results, tables));
  } else {
    print_counts(folder, results, console);
  }
  const PointCounts counts = results.counts();
  if (counts.missing > 0) return Status::unfinished;
  return counts.failed_checks == 0 ? Status::fine : Status::check_failed;
}

}  // namespace

Status prepare_for_slurm(const Arguments& arguments, const Sweep& sweep, const Folder& folder, Console& console) {
  std::vector<std::string> options;
  if (!arguments.time_limit.empty()) options.push_back("--time-limit=" + arguments.time_limit);
  if (!arguments.memory_limit.empty()) options.push_back("--memory-limit=" + arguments.memory_limit);
  if (arguments.retry_failed) options.emplace_back("--retry-failed");
  write_slurm_scripts(folder, sweep.snapshot(), arguments.slurm, arguments.jobs, options);
  constexpr Count usual_array_limit = 1001;
  if (arguments.slurm > usual_array_limit) console.note("most sites allow no more than 1,001 tasks in an array");
  console.note("SBATCH_PARTITION, SBATCH_ACCOUNT and SBATCH_TIMELIMIT, if set, apply to both jobs. To submit them:");
  console.print(submit_command(folder) + "\n");
  return Status::fine;
}

Status sweep_command(const Arguments& arguments) {
  Console console(arguments);
  const std::optional<Shard> shard = parse_option("--shard", arguments.shard, parse_shard);
  const TaskLimits limits = limits_of(arguments);
  Sweep sweep = sweep_of(arguments, load_document(arguments.input, arguments.overrides), console);
  if (arguments.dry_run) return dry_run(sweep, console);
  if (arguments.output.empty()) throw bad_input("--out is required: the folder that keeps the sweep");

  const Folder folder = sweep.open(arguments.output);
  if (arguments.slurm != 0) return prepare_for_slurm(arguments, sweep, folder, console);
  if (shard) folder.set_shards(shard->of);
  const Status status =
      sweep.run(folder, {shard.value_or(Shard{}), workers_for(arguments), limits, arguments.retry_failed});
  return shard ? status : collect(arguments, folder, console);
}

Status collect_command(const Arguments& arguments) {
  Console console(arguments);
  return collect(arguments, Folder(arguments.input), console);
}

}  // namespace fabricheck
