// What a user says of a dragonfly, beyond its servers and switches.
#pragma once

#include <optional>

#include "common/arithmetic.hpp"

namespace fabricheck {

enum class GroupShape { all_to_all, grid, leaf_spine };

struct DragonflySpec {
  Count groups = 1;
  std::optional<Count> accelerators{};  // if given, the groups are the fewest that hold them
  GroupShape shape = GroupShape::all_to_all;
  Count switches = 1;                                                  // all-to-all
  Count rows = 1, columns = 1, links_in_row = 1, links_in_column = 1;  // grid
  Count leaves = 1, spines = 1;                                        // leaf-spine
  Count links_per_pair = 1;                                            // all-to-all and leaf-spine
  Count endpoints_per_switch = 1;
  Count global_ports_per_switch = 0;
  Count links_per_arc = 1;
  bool has_most_links_per_arc = false;  // as many as the global ports allow, instead
};

}  // namespace fabricheck
