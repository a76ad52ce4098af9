// An experiment as typed values. Its keys and their defaults are declared in sections/.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectives/algorithm.hpp"
#include "sim/analysis/claims.hpp"
#include "sim/analysis/constraint.hpp"
#include "sim/analysis/row.hpp"
#include "sim/network/model.hpp"
#include "sim/placement/placement.hpp"
#include "topology/faults.hpp"
#include "topology/routing/policy.hpp"
#include "topology/spec.hpp"

namespace fabricheck {

// One of the user's. With a file it has only its name until a Scenario has read that.
struct OwnAlgorithm {
  Algorithm algorithm;
  std::string file{};
  bool names_collective = true;
  std::optional<Count> slices{};
};

inline const OwnAlgorithm* find_own_algorithm(const std::vector<OwnAlgorithm>& all, std::string_view name) {
  const auto found = std::ranges::find_if(all, [name](const OwnAlgorithm& own) { return own.algorithm.name == name; });
  return found == all.end() ? nullptr : &*found;
}

enum class WorkloadKind { goal, chakra, training };

inline constexpr auto workload_names = std::to_array<Named<WorkloadKind>>(
    {{WorkloadKind::goal, "goal"}, {WorkloadKind::chakra, "chakra"}, {WorkloadKind::training, "training"}});
constexpr std::string_view name_of(WorkloadKind value) { return name_in(workload_names, value); }

// What one rank of a GOAL file stands for.
enum class RankKind { accelerator, server };

inline constexpr auto rank_kind_names =
    std::to_array<Named<RankKind>>({{RankKind::accelerator, "accelerator"}, {RankKind::server, "server"}});

struct WorkloadSpec {
  WorkloadKind kind{};
  std::string file, groups_file;
  std::optional<double> flops, bytes_per_element;
  std::optional<RankKind> rank;
  TrainingSpec training;
  AlgorithmsByCollective algorithms;
};

struct JobSpec {
  Collective collective = Collective::all_reduce;
  std::vector<Algorithm> algorithms;
  std::vector<Bytes> sizes;
  PlacementSpec placement;
  std::optional<Bandwidth> reduce_rate;
  std::optional<std::string> log_file;
  std::optional<Count> log_run;
  std::optional<std::map<Bytes, double>> measured;  // seconds by size, once a Scenario has parsed the log
};

struct NeighbourSpec {
  PlacementSpec placement;
  Algorithm algorithm;
  Bytes size = 1;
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
  std::vector<OwnAlgorithm> own_algorithms;
  JobSpec job;  // of a workload, it has one algorithm and the size 0
  std::optional<WorkloadSpec> workload;
  std::vector<NeighbourSpec> neighbours;
  std::vector<FaultSpec> faults;
  std::uint64_t fault_seed = 1;
  std::vector<LateRank> late_ranks;
  SimulationSpec simulation;
  std::vector<ClaimSpec> claims;
  std::optional<SearchSpec> search;
  NcclSpec nccl;

  [[nodiscard]] bool is_training() const { return workload && workload->kind == WorkloadKind::training; }

  // With only what all the job's rows have in common, which settles their columns.
  [[nodiscard]] Prediction blank_prediction() const {
    return {.has_log = job.measured.has_value(),
            .job_has_nccl = std::ranges::any_of(job.algorithms, &Algorithm::is_nccl),
            .job_has_programs = !is_training() && std::ranges::any_of(job.algorithms, &Algorithm::is_program),
            .job_has_files = std::ranges::count(job.algorithms, Origin::file, &Algorithm::origin) > 0,
            .groups = job.placement.groups ? std::optional<Count>(1) : std::nullopt,
            .is_training = is_training()};
  }

  // Whether the job, its workload or a neighbour has an algorithm of which this holds.
  template <class Test>
  [[nodiscard]] bool runs_any(Test test) const {
    return std::ranges::any_of(job.algorithms, test) || (workload && std::ranges::any_of(workload->algorithms, test)) ||
           std::ranges::any_of(neighbours, test, &NeighbourSpec::algorithm);
  }
};

}  // namespace fabricheck
