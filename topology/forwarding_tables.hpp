// The forwarding tables of a real fabric, which the tables policy follows.
#pragma once

#include <string>
#include <vector>

#include "common/line_reader.hpp"
#include "topology/fabric.hpp"

namespace fabricheck {

// A subnet manager's routes: for each switch and destination endpoint, one byte for the port.
struct ForwardingTables {
  static constexpr std::uint8_t no_entry = 255;

  std::string file;
  std::vector<std::vector<std::uint8_t>> ports;  // by switch and endpoint; empty for a switch that has no table
};

// Streams opensm-lfts.dump or the output of dump_fts. Switches and hosts are matched by GUID; by LID where an entry has
// no GUID; and by name where the fabric has none.
ForwardingTables read_forwarding_tables(LineReader& reader, const Fabric& fabric);

}  // namespace fabricheck
