// An experiment as typed values. Its keys and their defaults are declared in sections/.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectives/workloads/algorithm_keys.hpp"
#include "collectives/workloads/workload.hpp"
#include "sim/analysis/claims.hpp"
#include "sim/analysis/constraint.hpp"
#include "sim/network/model.hpp"
#include "sim/placement/placement.hpp"
#include "topology/faults.hpp"
#include "topology/routing/policy.hpp"
#include "topology/spec.hpp"

namespace fabricheck {

struct JobSpec {
  std::vector<std::shared_ptr<Workload>> workloads;  // each gives a row: algorithm by algorithm, and size by size
  PlacementSpec placement;                           // its key is "job" or "workload"
  std::optional<Bandwidth> reduce_rate;
  std::optional<std::string> log_file;
  std::optional<Count> log_run;
  bool takes_sizes_from_log = false;  // until that is read, there is one workload for each algorithm
  std::map<Bytes, double> measured;   // seconds by size, once a Scenario has parsed the log

  // Whether its rows are collectives of some sizes, and not one whole program.
  [[nodiscard]] bool is_collective() const { return !workloads.empty() && workloads.front()->buffer(); }

  // Those of traffic may have sizes too.
  [[nodiscard]] bool has_sizes() const { return !workloads.empty() && workloads.front()->stated_size(); }

  // The workload of the largest size, for each algorithm.
  [[nodiscard]] std::vector<const Workload*> one_for_each_algorithm() const;
};

// Another job, which repeats until the job ends.
struct NeighbourSpec {
  PlacementSpec placement;
  std::shared_ptr<Workload> workload;
  Duration start;
};

struct LateRank {
  Count rank;
  Duration delay;
  std::string key;  // for messages
};

struct SearchSpec {
  Formula objective;
  std::vector<Constraint> constraints;
};

// An experiment file, typed and validated.
struct Experiment {
  std::string name;
  FabricSpec fabric;
  RoutingSpec routing;
  std::optional<Duration> alpha;
  std::optional<Bandwidth> beta;
  Record constants;
  OwnAlgorithms own_algorithms;
  JobSpec job;
  std::vector<NeighbourSpec> neighbours;
  std::vector<FaultSpec> faults;
  std::uint64_t fault_seed = 1;
  std::vector<LateRank> late_ranks;
  SimulationSpec simulation;
  std::optional<double> bound_gap;  // empty unless the rows have bounds
  std::vector<ClaimSpec> claims;
  std::optional<SearchSpec> search;
  NcclSpec nccl;

  // Whether the job or a neighbour may run an algorithm of which this holds.
  [[nodiscard]] bool runs_any(const std::function<bool(const Algorithm&)>& test) const;

  // Those of its result rows.
  [[nodiscard]] Columns columns() const;
};

}  // namespace fabricheck
