// The CSV files of --flows and --links, which several replays write at once.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "common/files.hpp"
#include "sim/network/summary.hpp"
#include "topology/network.hpp"

namespace fabricheck {

// A file to which each replay adds a part from its own process. The parts come out in order, and the file appears only
// if all of them do.
class MergedFile {
 public:
  MergedFile(const std::string& path, std::string head, std::string tail, std::size_t parts);

  // A child writes its part, and flushes it before it leaves.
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
  LogFormat(const Network& network, std::optional<double> rate_tolerance, bool has_queues);

  // The cells that begin each line of one row of results.
  static std::string first_cells(const std::string& algorithm, std::optional<Bytes> size);

  [[nodiscard]] std::string flows_header() const;
  [[nodiscard]] std::string links_header() const;
  void write_flow(ScratchFile& file, const std::string& first_cells, const FlowRecord& flow) const;
  void write_links(ScratchFile& file, const std::string& first_cells, const LinkLoads& loads,
                   const LinkQueues& queues) const;

 private:
  const Network& network_;
  bool has_queues_;
  std::string header_end_ = "\n", row_end_ = "\n";
};

}  // namespace fabricheck
