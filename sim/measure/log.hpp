// Logs of nccl-tests, the OSU micro-benchmarks and the Intel MPI Benchmarks: the runs that they hold, and the choice of
// one.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "collectives/algorithm.hpp"
#include "common/line_reader.hpp"

namespace fabricheck {

struct Measurement {
  Bytes size = 0;
  double seconds = 0;
};

// One measurement for each size, in rising order.
std::vector<Measurement> medians(const std::vector<Measurement>& points);

// The values that a rounded figure may stand for.
struct Interval {
  double least = 0, most = HUGE_VAL;

  [[nodiscard]] bool holds(double value) const { return least <= value && value <= most; }
  [[nodiscard]] bool is_empty() const { return least > most; }
  [[nodiscard]] Interval within(const Interval& other) const {
    return {std::max(least, other.least), std::min(most, other.most)};
  }
};

// One pass of a benchmark through its sizes.
struct BenchmarkRun {
  enum class Tool { nccl_tests, osu, imb };

  Tool tool = Tool::nccl_tests;
  std::string place;                    // of its first row
  std::string title;                    // the benchmark's own name, if the log has it
  std::string variant;                  // its datatype and operation, if the log has them
  std::size_t series = 0;               // the cycles of one table share this number
  std::vector<Collective> collectives;  // what it may be; empty for one that we cannot use
  std::string why_unusable;             // unless the title says it
  Interval bus_factor;                  // bus bandwidth x time / size

  // Several groups of ranks may run at once. The ranks and servers are those of one group.
  std::optional<Count> ranks, groups, servers, ranks_per_server;
  bool size_is_per_rank = false;   // the log's size is one rank's share of the buffer
  bool has_transmit_size = false;  // OSU ran a derived datatype, so only a part of each buffer travelled

  // Where each fact came from, as a phrase.
  std::string collective_from, ranks_from, servers_from, time_from;

  std::vector<Measurement> points;  // sizes as the tool prints them
  std::vector<std::string> warnings;

  // The log is refused only if this is the run that is wanted.
  void refuse(const std::string& why) {
    collectives.clear();
    why_unusable = why;
  }
};

// Throws if there is no table.
std::vector<BenchmarkRun> read_log(LineReader& reader);

struct RunWanted {
  std::optional<Collective> collective;
  std::optional<Count> ranks;
  std::optional<Count> number;  // in the log, from 1
  std::string number_option;    // how a user gives that, for messages
  std::string given_by;         // where the collective and the ranks were given, likewise
};

// The one run that fits, or the medians of its cycles, with its ranks and collective settled and its sizes in
// nccl-tests' meaning. Throws, saying what the log holds, if there is none or more than one.
BenchmarkRun choose_run(const std::vector<BenchmarkRun>& runs, const RunWanted& wanted);

}  // namespace fabricheck
