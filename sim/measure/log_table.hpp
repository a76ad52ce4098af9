// A table of a log as its tool wrote it: what the readers of text and JSON make, and runs are inferred from.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/measure/printed_number.hpp"

namespace fabricheck {

using Tool = BenchmarkRun::Tool;

inline constexpr std::string_view transmit_size = "Transmit Size";  // a column of OSU
inline constexpr Count max_log_ranks = Count{1} << 20U;

struct LogRow {
  // Why a row is left out, unless it is sound.
  enum class Fault { sound, broken, overrun, skipped, off_range, off_algbw, off_busbw, coarse };

  std::string place;
  Fault fault = Fault::sound;
  Bytes size = 0;
  PrintedNumber time, algbw, busbw;  // in microseconds and GB/s; only nccl-tests has the bandwidths
  std::string type, redop;
  bool has_root = false, failed_validation = false;
};

struct LogDevice {
  Count group = 0;
  std::string host;
  std::string id;  // its number and bus address in that host
};

struct LogTable {
  Tool tool = Tool::nccl_tests;
  std::string place;  // of its header
  std::string title;
  std::vector<std::string> columns;
  std::string time_column;
  std::vector<LogRow> rows;
  std::vector<std::string> warnings;
  std::string second_header;  // its place, if it came before any row

  // Of nccl-tests
  std::map<Count, LogDevice> devices;  // by rank
  bool is_in_place = false;            // it has no out-of-place half

  // Of the JSON of rccl-tests, which names its collective and counts its ranks, but lists no devices
  std::optional<Count> ranks, servers;

  // Of the Intel MPI Benchmarks
  std::optional<Count> processes, groups;
  std::optional<double> version;

  // The number of columns if there is none of that name.
  [[nodiscard]] std::size_t position_of(std::string_view column) const {
    return static_cast<std::size_t>(std::find(columns.begin(), columns.end(), column) - columns.begin());
  }
  [[nodiscard]] bool has(std::string_view column) const { return position_of(column) < columns.size(); }
};

std::vector<LogTable> read_text_tables(LineReader& reader);

// The file that nccl-tests writes with -J, or rccl-tests with -Z json. It has no tables if the text is no such JSON.
std::vector<LogTable> read_json_tables(const std::string& text, const std::string& name);

}  // namespace fabricheck
