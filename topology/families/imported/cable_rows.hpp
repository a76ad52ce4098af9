// The rows of a cable list, and the hosts, switches and cables that they stand for.
#pragma once

#include "topology/families/imported/inventory.hpp"

namespace fabricheck {

struct CableRow {
  struct End {
    std::string device, port;
  };

  std::array<End, 2> ends;
  std::string server;      // of the end that is a host; may be empty
  Inventory::Cable cable;  // without its ends
};

// The names of the devices that are hosts. Throws if the rows contradict each other, or do not tell.
std::set<std::string> find_hosts(const std::vector<CableRow>& rows, const Inventory& inventory);

// Whether this end's port is written as only a host's is.
bool has_host_port(const CableRow::End& end);

void add_cable_rows(const std::vector<CableRow>& rows, Inventory& inventory);

}  // namespace fabricheck
