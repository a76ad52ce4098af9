// The hosts' adapters in a dump: their names, their servers, and which of them serve accelerators.
#pragma once

#include "topology/families/imported/inventory.hpp"

namespace fabricheck {

struct AdapterPort {
  std::string server, name;
  Inventory::End end;
  bool is_nameless = false;  // nothing tells its server
};

// "mlx5_0" for node3.mlx5_0.
std::string name_in_server(const std::string& name, const std::string& server);

// Every cabled port of an adapter, in the natural order of the servers and then of the names.
std::vector<AdapterPort> name_adapters(Inventory& inventory);

// Removes the ports that match none of the shell patterns, and returns them. Throws if a pattern matches none.
std::vector<AdapterPort> take_unmatched(std::vector<AdapterPort>& ports, const std::vector<std::string>& patterns,
                                        Inventory& inventory);

}  // namespace fabricheck
