// Where the ranks of a job run, and what its algorithms may know of that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/execute/job.hpp"
#include "topology/fabric.hpp"

namespace fabricheck {

// Each run of size x stride ranks makes `stride` groups, whose members are that far apart.
struct Groups {
  Count size = 1, stride = 1;
};

struct PlacementSpec {
  enum class Kind { packed, spread, random, accelerators, hosts };

  Kind kind = Kind::packed;
  std::optional<Count> ranks;  // as many as there is room for, if empty
  std::vector<Count> accelerators;
  std::string hosts;
  std::optional<Groups> groups;
  bool takes_servers = false;  // a rank is a whole server, for which its first accelerator stands
  std::uint64_t seed = 1;
  std::string key = "job";  // the section that asked for it, for messages
};

// The accelerator of each rank.
using Placement = std::vector<AcceleratorId>;

// How many ranks the job has, given room for so many. Throws if it asks for more, or if they make no whole groups.
Count ranks_within(const PlacementSpec& spec, Count room);

// Those that the spec lists. Throws unless each is listed once, and is among so many.
Placement listed_accelerators(const PlacementSpec& spec, Count accelerators);

// A list is taken as it is. The other kinds pass over the accelerators in `taken`.
Placement place(const PlacementSpec& spec, const Fabric& fabric, const Placement& taken = {});

// The accelerators that the placement's ranks stand for, which are more where those are servers.
Placement occupied_by(const Placement& placement, const PlacementSpec& spec, const Servers& servers);

// The ranks domain by domain, each domain's in the order of its accelerators. A domain's turn comes with its first
// rank.
std::vector<Rank> ranks_by_domain(const Placement& placement, const Servers& servers);

JobShape shape_of(const Placement& placement, const Servers& servers);

// The shape of a job that fills one server after another. It needs no graph.
JobShape packed_shape(Count ranks, const ServerShape& server, Count domain_size, const Grid& torus = {});

}  // namespace fabricheck
