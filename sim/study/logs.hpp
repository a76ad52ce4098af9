// The CSV files of --flows and --links, which several replays write at once.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "common/files.hpp"
#include "sim/analysis/row.hpp"
#include "sim/network/flow/replay.hpp"

namespace fabricheck {

// A file to which each replay adds a part from its own process. The parts come out in order, and the file appears only
// if all of them do.
class MergedFile {
 public:
  MergedFile(const std::string& path, std::string head, std::string tail, std::size_t parts);

  // In the child. Flush it before leaving.
  [[nodiscard]] ScratchFile& part(std::size_t which) { return parts_[which]; }

  void commit();

 private:
  OutputFile file_;
  std::string head_, tail_;
  std::deque<ScratchFile> parts_;
};

// The lines of both files. If the experiment gives a rate tolerance, that is a last column.
class LogFormat {
 public:
  LogFormat(const Network& network, std::optional<double> rate_tolerance);

  [[nodiscard]] std::string flows_header() const;
  [[nodiscard]] std::string links_header() const;
  void write_flow(ScratchFile& file, const Prediction& row, const FlowRecord& flow) const;
  void write_links(ScratchFile& file, const Prediction& row, const LinkLoads& loads) const;

 private:
  const Network& network_;
  std::string header_end_ = "\n", row_end_ = "\n";
};

}  // namespace fabricheck
