#include "common/files.hpp"
#include "sim/cli/loading.hpp"
#include "sim/output/search_formats.hpp"
#include "sim/study/search/search.hpp"
#include "sim/study/sweep/results.hpp"

namespace fabricheck {

Status search_command(const Arguments& arguments) {
  Console console(arguments);
  const SearchOptions options{arguments.all, workers_for(arguments), limits_of(arguments), arguments.retry_failed};
  Sweep sweep = sweep_of(arguments, load_document(arguments.input, arguments.overrides), console);
  sweep.pin();
  require_distinct_files(arguments);
  Search search(sweep, feedback_to(console));

  std::optional<Folder> folder;
  if (!arguments.output.empty()) folder = sweep.open(arguments.output);
  if (folder && arguments.slurm != 0) {
    console.note("the array replays every design; when it has ended, run this search again without --slurm");
    return prepare_for_slurm(arguments, sweep, *folder, console);
  }
  if (folder && !arguments.report.empty()) folder->require_not_ours(arguments.report);
  ReportOption report(arguments);

  const SearchResult result = std::move(search).run(folder ? &*folder : nullptr, options);
  const std::string json = search_as_json(result, sweep.resolved());
  if (arguments.format == "table") console.print(search_as_table(result, Console::style()));
  if (arguments.format == "json") console.print(json);
  if (arguments.format == "csv") console.print(search_as_csv(result, sweep.points()));
  for (const std::string& finding : result.findings) {
    if (arguments.format != "table") console.note(finding);
  }
  if (folder) {
    OutputFile kept(folder->file(search_result_file));
    kept.write(json);
    kept.commit();
    write_tables(*folder, SweepResults(*folder));
  }
  report.write([&json] { return std::string(json); }, console);
  return result.status;
}

}  // namespace fabricheck
