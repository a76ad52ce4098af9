// From the tables of a log to its runs: what the title means, where one run ends, and which rows are left out.
#include "sim/measure/log.hpp"

#include <fmt/format.h>

#include <set>

#include "common/percentile.hpp"
#include "common/scanner.hpp"
#include "common/text.hpp"
#include "sim/measure/nccl_checks.hpp"

namespace fabricheck {
namespace {

using Fault = LogRow::Fault;

constexpr std::size_t max_json_mebibytes = 256;

// The name of a benchmark, without what says how it was run: Multi-Ireduce_scatter_pure is "reducescatter".
std::string bare_name(std::string_view title) {
  std::string name = lower(title);
  for (const char* ending : {"_perf", "_pure", "_persist", "_block"})
    name.resize(std::min(name.size(), name.find(ending)));
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  for (const std::string_view start : {"multi", "i"}) name.erase(0, name.starts_with(start) ? start.size() : 0);
  return name == "bcast" ? "broadcast" : name;
}

void read_title(const LogTable& table, BenchmarkRun& run) {
  run.title = table.title.substr(table.title.rfind('/') + 1);
  run.collective_from = "the title";
  std::vector<Collective> all;
  for (const auto& [collective, name] : collective_names) {
    all.push_back(collective);
    if (bare_name(name) == bare_name(run.title)) run.collectives = {collective};
  }
  // The title of nccl-tests is the name of its program, which tells nothing once that has been renamed.
  const bool names_program = table.tool == Tool::nccl_tests && !table.ranks;
  if (names_program && run.collectives.empty() && run.title.find("_perf") == std::string::npos) run.title.clear();
  if (run.title.empty()) run.collectives = all;
}

bool repeats_a_size(const LogTable& table) {
  std::set<Bytes> sizes;
  return std::ranges::any_of(
      table.rows, [&sizes](const LogRow& row) { return row.fault == Fault::sound && !sizes.insert(row.size).second; });
}

// What all the runs of a table have in common.
BenchmarkRun outline_of(const LogTable& table) {
  BenchmarkRun run{.tool = table.tool, .time_from = table.time_column, .warnings = table.warnings};
  read_title(table, run);
  run.has_transmit_size = table.has(transmit_size);
  if (!table.second_header.empty() && repeats_a_size(table))
    run.refuse("the second header at " + table.second_header +
               " shows that the rows of two benchmarks are mixed; give each its own log, or a prefix as srun -l does");
  if (table.tool == Tool::nccl_tests) {
    read_device_list(table, run);
    const bool is_cpu_time = table.time_column == "cputime";
    run.time_from =
        fmt::format("{} {}", table.is_in_place ? "in-place" : "out-of-place", is_cpu_time ? "size / algbw" : "time");
    if (is_cpu_time)
      run.warnings.push_back(table.place +
                             ": cputime is only the time to enqueue, so each time is taken as size / algbw");
    return run;
  }
  run.groups = table.groups.value_or(1);
  if (table.processes.value_or(0) > 0) {
    run.ranks = table.processes;
    run.ranks_from = "the heading";
  }
  if (table.has("Group")) run.time_from += ", the median of the groups";
  // The size of a reduce-scatter is the whole buffer in OSU, as it was in Intel's until 2018.
  if (table.tool == Tool::imb) {
    const bool is_block = lower(run.title).find("_block") != std::string::npos;
    run.size_is_per_rank = is_block || table.version.value_or(HUGE_VAL) >= 2019;
    if (!is_block && !table.version && run.collectives == std::vector{Collective::reduce_scatter}) {
      run.refuse(
          "its sizes are whole buffers up to version 2018 and one rank's share since, and the log has no banner; "
          "put back its first line, such as '# Intel(R) MPI Benchmarks 2021'");
    }
  }
  return run;
}

std::string_view sentence_for(Fault fault) {
  switch (fault) {
    case Fault::broken:
      return "this row is cut short or broken";
    case Fault::overrun:
      return "other output has run into this row";
    case Fault::skipped:
      return "the benchmark skipped this size";
    case Fault::off_range:
      return "this row's average is not between its minimum and maximum";
    case Fault::off_algbw:
      return "this row's size / time is not its algbw";
    case Fault::off_busbw:
      return "this row's busbw disagrees with the other rows'";
    case Fault::coarse:
      return "this row's algbw has too few digits to give a time";
    case Fault::sound:
      break;
  }
  return {};
}

// One warning for each kind of fault, at the first row that has it.
void warn_of_rows(std::span<const LogRow> rows, BenchmarkRun& run) {
  std::map<std::string, std::vector<const LogRow*>> rows_with;
  for (const LogRow& row : rows) {
    if (row.fault != Fault::sound) {
      rows_with[fmt::format("{}, so it is left out", sentence_for(row.fault))].push_back(&row);
    } else if (row.failed_validation) {
      rows_with["this row failed validation, so its time is that of a wrong result"].push_back(&row);
    }
  }
  for (const auto& [sentence, all] : rows_with) {
    run.warnings.push_back(fmt::format("{}: {}{}", all[0]->place, sentence,
                                       all.size() == 1 ? "" : "; likewise " + counted(all.size() - 1, "later row")));
  }
}

bool contradicts_itself(const LogRow& row) {
  return row.fault == Fault::off_range || row.fault == Fault::off_algbw || row.fault == Fault::off_busbw;
}

// Nothing if no row is whole.
std::optional<BenchmarkRun> run_of(const LogTable& table, std::span<LogRow> rows, BenchmarkRun run) {
  if (table.tool == Tool::nccl_tests) run.bus_factor = check_busbw(rows);
  const auto first = std::find_if(rows.begin(), rows.end(), [](const LogRow& row) {
    return row.fault == Fault::sound || row.fault == Fault::coarse || contradicts_itself(row);
  });
  if (first == rows.end()) return std::nullopt;
  const LogRow& labelled = *std::max_element(first, rows.end(), [](const LogRow& a, const LogRow& b) {
    return std::pair(a.fault == Fault::sound, !a.redop.empty()) < std::pair(b.fault == Fault::sound, !b.redop.empty());
  });
  run.place = first->place;
  run.variant = trim(labelled.type + " " + (labelled.redop == "none" ? "" : labelled.redop));
  for (const LogRow& row : rows) {
    if (row.fault == Fault::sound) run.points.push_back({row.size, row.time.value / 1e6});
  }
  if (table.has("Group")) run.points = medians(run.points);
  warn_of_rows(rows, run);

  // Small sizes have bandwidths of 0.00, which agree with any time. If many rows fail, the rest prove nothing.
  constexpr std::size_t max_percent_contradicted = 33;
  const auto contradicted = static_cast<std::size_t>(std::count_if(rows.begin(), rows.end(), contradicts_itself));
  if (run.collectives.empty()) return run;
  if (run.points.empty() || (contradicted > 1 && 100 * contradicted > max_percent_contradicted * rows.size())) {
    const auto sample = std::find_if(first, rows.end(), contradicts_itself);
    const LogRow& row = sample == rows.end() ? *first : *sample;
    run.refuse(fmt::format("too many rows fail their checks, as at {}: {}", row.place, sentence_for(row.fault)));
  } else if (table.tool == Tool::nccl_tests) {
    infer_from_columns(table, labelled, run);
  }
  return run;
}

// The sizes begin again, or the datatype or operation changes. Other output may have hidden a row's operation.
bool begins_another_run(const LogRow& row, const LogRow& last) {
  return row.size < last.size || row.type != last.type ||
         (row.redop != last.redop && !row.redop.empty() && !last.redop.empty());
}

void add_runs(LogTable& table, std::vector<BenchmarkRun>& runs) {
  if (table.tool == Tool::nccl_tests) check_algbw(table);
  const BenchmarkRun outline = outline_of(table);
  const std::size_t first_run = runs.size();
  for (auto begin = table.rows.begin(), end = begin; begin != table.rows.end(); begin = end) {
    for (const LogRow* last = nullptr; end != table.rows.end(); ++end) {
      if (end->fault != Fault::sound && end->fault != Fault::coarse) continue;
      if (last != nullptr && begins_another_run(*end, *last)) break;
      last = &*end;
    }
    std::optional<BenchmarkRun> run = run_of(table, {begin, end}, outline);
    if (!run) continue;
    // nccl-tests goes through its sizes again under -N, and Intel takes a list of sizes in any order. OSU does neither.
    const bool is_cycle = runs.size() > first_run && table.tool != Tool::osu && run->variant == runs.back().variant;
    run->series = is_cycle ? runs.back().series : runs.size();
    runs.push_back(std::move(*run));
  }
}

// A launcher's prefix, such as [1,0], opens with a bracket too.
bool opens_json(std::string_view line) {
  Scanner scanner(trim(line));
  return (scanner.take("[") && scanner.rest().empty()) || scanner.take("{");
}

// A log that opens like JSON is that of a benchmark, or text after another program's JSON.
std::vector<LogTable> read_tables(LineReader& reader) {
  std::string_view line;
  bool has_line = reader.next(line);
  while (has_line && trim(line).empty()) has_line = reader.next(line);
  if (!has_line) return {};
  reader.unread();
  if (!opens_json(line)) return read_text_tables(reader);

  std::string text(reader.line_number() - 1, '\n');
  while (reader.next(line)) {
    text.append(line).append(reader.line_was_ended() ? "\n" : "");
    if (text.size() > max_json_mebibytes << 20U)
      throw bad_input(fmt::format("{}: a log in JSON is past the limit of {} MiB", reader.name(), max_json_mebibytes));
  }
  if (std::vector<LogTable> tables = read_json_tables(text, reader.name()); !tables.empty()) return tables;
  LineReader again(reader.name(), std::move(text));
  std::vector<LogTable> tables = read_text_tables(again);
  if (tables.empty())
    throw bad_input(
        reader.name() +
        ": there is no table here: this JSON is cut short, or is not that of one run of nccl-tests or rccl-tests");
  return tables;
}

}  // namespace

std::vector<Measurement> medians(const std::vector<Measurement>& points) {
  std::map<Bytes, std::vector<double>> times;
  for (const auto& [size, seconds] : points) times[size].push_back(seconds);
  std::vector<Measurement> middle;
  for (const auto& [size, all] : times) middle.push_back({size, percentile(all, 0.5)});
  return middle;
}

std::vector<BenchmarkRun> read_log(LineReader& reader) {
  std::vector<LogTable> tables = read_tables(reader);
  if (tables.empty())
    throw bad_input(reader.name() +
                    ": there is no table of nccl-tests, OSU or Intel MPI Benchmarks here, or its header is missing");
  std::vector<BenchmarkRun> runs;
  for (LogTable& table : tables) add_runs(table, runs);
  if (runs.empty())
    throw bad_input(
        fmt::format("{}: the log is cut short: the table at {} has no whole row", reader.name(), tables.back().place));
  return runs;
}

}  // namespace fabricheck
