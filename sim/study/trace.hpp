// A timeline in Chrome's trace format, which Perfetto opens: a process for each row of results, and a track for each
// rank's sends and for its computations. To stay small it shows only the first ranks, and if need be only their first
// flows.
#pragma once

#include <map>
#include <string_view>

#include "common/files.hpp"
#include "sim/network/summary.hpp"
#include "topology/fabric.hpp"

namespace fabricheck {

// Each part's events end in a comma, so the tail has a last event of its own.
inline constexpr std::string_view trace_head = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
inline constexpr std::string_view trace_tail =
    "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_sort_index\",\"args\":{\"sort_index\":0}}]}\n";

class TraceWriter {
 public:
  TraceWriter(ScratchFile& file, const Job& job, std::size_t row, std::size_t rows);

  void add(const FlowRecord& flow, const Fabric& fabric);
  void add(const TimedOperation& computation);

  // Names the process, saying what was left out and whether the times are approximate.
  void finish(std::string name, double rate_tolerance);

 private:
  struct Track {
    std::size_t number;
    double end;  // of its last slice, in nanoseconds
  };

  // Whether the rank is shown, and there is room.
  bool admits(Rank rank);
  void add_slice(Count track_key, const std::string& track_name, const std::string& name, double start, double end,
                 const std::string& args);

  ScratchFile& file_;
  const Job& job_;
  std::size_t process_;
  Count room_;  // events
  Count ranks_shown_;
  bool is_cut_ = false;
  std::map<Count, Track> tracks_;
};

}  // namespace fabricheck
