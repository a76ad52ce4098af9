// The JSON of nccl-tests and of rccl-tests. The first also holds the job's whole environment, so no message may quote
// from it at large.
#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "common/text.hpp"
#include "sim/measure/log_table.hpp"

namespace fabricheck {
namespace {

using LogJson = nlohmann::json;

// Null if there is no such member.
const LogJson& member(const LogJson& object, const char* key) {
  static const LogJson null;
  return object.contains(key) ? object[key] : null;
}

std::string text_of(const LogJson& value) { return value.is_string() ? value.get<std::string>() : ""; }

// Another program may have written 1024 again as 1024.0.
std::optional<Count> count_of(const LogJson& value) {
  return value.is_number() ? count_in(fmt::format("{:.17g}", value.get<double>())) : std::nullopt;
}

// The parser keeps no trailing zeros, so a figure may seem coarser than it was printed. It has at least the two
// decimals of the table.
std::optional<PrintedNumber> figure_of(const LogJson& value) {
  if (!value.is_number()) return std::nullopt;
  std::string text = fmt::format("{:.6f}", value.get<double>());
  text.resize(std::max(text.find_last_not_of('0') + 1, text.size() - 4));
  return number_in_word(text);
}

// The list has only the first device of each process.
void read_devices(const LogJson& config, const std::string& name, LogTable& table) {
  const auto factor = [&config](const char* key) {
    return std::clamp<Count>(count_of(member(config, key)).value_or(1), 1, max_log_ranks + 1);
  };
  const Count each = factor("nthreads") * factor("ngpus");
  for (const LogJson& device : member(config, "devices")) {
    const std::optional<Count> rank = count_of(member(device, "rank"));
    if (!rank || *rank % each != 0 || table.devices.contains(*rank)) continue;
    if (*rank + each > max_log_ranks)
      throw bad_input(name + ": the devices are past the limit of " + counted(max_log_ranks, "rank"));
    for (Count i = 0; i < each; ++i) {
      table.devices[*rank + i] = {count_of(member(device, "group")).value_or(0), text_of(member(device, "hostname")),
                                  fmt::format("{} {}", count_of(member(device, "device")).value_or(0) + i,
                                              text_of(member(device, "device_hex")))};
    }
  }
}

const LogJson& half_of(const LogJson& result, const LogTable& table) {
  return member(result, table.is_in_place ? "in_place" : "out_of_place");
}

// What both tools write, with the figures under these keys of `half`.
LogRow common_row(const LogJson& result, const LogJson& half, const std::array<const char*, 3>& keys) {
  const std::optional<Count> size = count_of(member(result, "size"));
  const std::optional<PrintedNumber> time = figure_of(member(half, keys[0]));
  const std::optional<PrintedNumber> algbw = figure_of(member(half, keys[1]));
  const std::optional<PrintedNumber> busbw = figure_of(member(half, keys[2]));
  if (!size || !time || !algbw || !busbw) return {.fault = LogRow::Fault::broken};
  return {.size = *size,
          .time = *time,
          .algbw = *algbw,
          .busbw = *busbw,
          .type = text_of(member(result, "type")),
          .redop = text_of(member(result, "redop"))};
}

LogRow row_of(const LogJson& result, const LogTable& table) {
  LogRow row = common_row(result, half_of(result, table),
                          {table.time_column == "time" ? "time" : "cpu_time", "alg_bw", "bus_bw"});
  const auto has_errors = [&result](const char* key) {
    return figure_of(member(member(result, key), "nwrong")).value_or(PrintedNumber{}).value > 0;
  };
  const LogJson& root = member(result, "root");  // a number in a padded string
  row.has_root = count_of(root) || count_in(trim(text_of(root)));
  row.failed_validation = has_errors("out_of_place") || has_errors("in_place");
  return row;
}

LogTable nccl_table(const LogJson& json, const std::string& name) {
  const LogJson& results = member(json, "results");
  LogTable table{.place = name, .columns = {"redop", "root"}, .time_column = "time"};
  if (const LogJson& args = member(json, "args"); args.is_array() && !args.empty()) table.title = text_of(args[0]);
  read_devices(member(json, "config"), name, table);
  if (!results.empty()) {
    table.is_in_place = member(results[0], "out_of_place").is_null();
    if (half_of(results[0], table).contains("cpu_time")) table.time_column = "cputime";
  }
  for (const LogJson& result : results) {
    table.rows.push_back(row_of(result, table));
    table.rows.back().place = fmt::format("{}: result {}", name, table.rows.size());
  }
  if (count_of(member(member(json, "out_of_bounds"), "count")).value_or(0) > 0)
    table.warnings.push_back(name + ": the benchmark reports wrong results");
  return table;
}

LogRow rccl_row(const LogJson& result) {
  LogRow row = common_row(result, result, {"time", "algBw", "busBw"});
  row.failed_validation = count_in(text_of(member(result, "wrong"))).value_or(0) > 0;
  return row;
}

// A build with MPI counts processes as `ranks`, and one without it has only `gpus`.
LogTable rccl_heading(const LogJson& result, const std::string& name) {
  LogTable table{
      .place = name, .title = text_of(member(result, "name")), .columns = {"redop", "root"}, .time_column = "time"};
  const auto count = [&result](const char* key) {
    return std::clamp<Count>(count_of(member(result, key)).value_or(1), 1, max_log_ranks + 1);
  };
  table.ranks = count("ranks") * count("gpusPerRank") * count("gpus");
  if (table.ranks > max_log_ranks)
    throw bad_input(name + ": the devices are past the limit of " + counted(max_log_ranks, "rank"));
  // rccl-tests fills `ranksPerNode` with the size of the communicator, so `nodes` is 1 on any number of servers.
  if (result.contains("gpus") || count("nodes") > 1) table.servers = count("nodes");
  return table;
}

// Each result is one half of a row, and repeats what was run.
std::vector<LogTable> rccl_tables(const LogJson& results, const std::string& name) {
  const auto is_in_place = [](const LogJson& result) { return count_of(member(result, "inPlace")) == 1U; };
  const bool has_one_half = std::all_of(results.begin(), results.end(), is_in_place);
  std::vector<LogTable> tables;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (is_in_place(results[i]) != has_one_half) continue;
    LogTable heading = rccl_heading(results[i], name);
    heading.is_in_place = has_one_half;
    if (tables.empty() || heading.title != tables.back().title || heading.ranks != tables.back().ranks)
      tables.push_back(std::move(heading));
    tables.back().rows.emplace_back(rccl_row(results[i])).place = fmt::format("{}: result {}", name, i + 1);
  }
  return tables;
}

}  // namespace

std::vector<LogTable> read_json_tables(const std::string& text, const std::string& name) {
  const LogJson json = LogJson::parse(text, nullptr, false);
  if (member(json, "results").is_array() && json.contains("config")) return {nccl_table(json, name)};
  if (json.is_array() && !json.empty() && json[0].contains("busBw")) return rccl_tables(json, name);
  return {};
}

}  // namespace fabricheck
