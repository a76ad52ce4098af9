#include "sim/study/programs.hpp"

#include <fmt/format.h>

#include "collectives/workloads/chakra/chakra.hpp"
#include "collectives/workloads/goal/goal.hpp"
#include "collectives/workloads/msccl/msccl.hpp"
#include "common/rank_files.hpp"
#include "common/text.hpp"
#include "sim/network/ideal/longest_chain.hpp"

namespace fabricheck {
namespace {

// An error in the file is reported at the key that names it.
template <class Read>
auto reading_for(const std::string& key, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw error.key().empty() ? bad_key(key, error.what()) : error;
  }
}

Program read_trace(const WorkloadSpec& workload, std::vector<std::string>& notes) {
  ChakraSpec spec{workload.flops, workload.bytes_per_element};
  if (!workload.groups_file.empty()) {
    spec.groups = reading_for("workload.groups", [&] {
      LineReader reader(workload.groups_file);
      return read_chakra_groups(reader);
    });
  }
  const std::vector<std::string> files = files_of_ranks(workload.file);
  require_every_rank(workload.file, files.size());
  const auto bytes_of = [&files](std::uint32_t rank) {
    LineReader reader(files[rank]);
    reader.limit_to(max_chakra_bytes);
    return std::move(reader).bytes();
  };
  return read_chakra(files, bytes_of, spec, workload.algorithms, notes);
}

void load_workload(Experiment& experiment, const WorkloadSpec& workload, std::vector<std::string>& notes) {
  const auto program = std::make_shared<Program>(reading_for("workload." + std::string(name_of(workload.kind)), [&] {
    if (workload.kind == WorkloadKind::chakra) return read_trace(workload, notes);
    LineReader reader(workload.file);
    return read_goal(reader, notes);
  }));
  program->ranks_are_servers = experiment.job.placement.takes_servers;
  if (program->ranks_are_servers && !program->names_ports) {
    constexpr Count max_flows = 1024;
    if (experiment.fabric.server.ports * experiment.routing.connections > max_flows)
      throw bad_key("workload.rank", "a server's ports times routing.connections are past the limit of 1,024");
    experiment.routing.ports_of_message = narrow(experiment.fabric.server.ports);
  }
  std::optional<Count>& ranks = experiment.job.placement.ranks;
  if (ranks.value_or(program->ranks()) != program->ranks())
    throw bad_key("workload.ranks", fmt::format("the workload has {}", counted(program->ranks(), "rank")));
  ranks = program->ranks();
  experiment.job.algorithms.front().program = [kept = std::shared_ptr<const Program>(program)](const CostModel&,
                                                                                               Bytes) { return kept; };
}

Algorithm in_slices(Algorithm algorithm, const std::shared_ptr<const MscclFile>& file, Count slices) {
  algorithm.slices = slices;
  algorithm.program = [file, slices](const CostModel& model, Bytes size) {
    return std::make_shared<const Program>(msccl_program(file, slices, size, model.network.gamma));
  };
  algorithm.predict = [make = algorithm.program](const JobShape&, const CostModel& model, double m) {
    return longest_chain(*make(model, static_cast<Bytes>(m)), model.network);
  };
  return algorithm;
}

// Its time and its program are those of the candidate that is predicted to be fastest.
Algorithm in_any_slices(const Algorithm& blank, const std::shared_ptr<const MscclFile>& file) {
  Algorithm algorithm = blank;
  for (const Count slices : {1U, 4U, 16U, 64U}) {
    if (count_operations(*file) * slices <= max_operations)
      algorithm.candidates.push_back(in_slices(blank, file, slices));
  }
  const auto all = std::make_shared<const Algorithm>(algorithm);
  algorithm.program = [all](const CostModel& model, Bytes size) {
    return fastest_candidate(*all, {}, model, size).program(model, size);
  };
  algorithm.predict = [all](const JobShape& job, const CostModel& model, double m) {
    double least = HUGE_VAL;
    for (const Algorithm& candidate : all->candidates) least = std::min(least, candidate.predict(job, model, m));
    return least;
  };
  return algorithm;
}

std::string slices_of(const Algorithm& algorithm) {
  if (algorithm.slices) return counted(*algorithm.slices, "slice");
  std::vector<std::string> numbers;
  for (const Algorithm& candidate : algorithm.candidates) numbers.push_back(format_count(candidate.slices.value_or(1)));
  return "the fastest of these slices at each size: " + join(numbers, ", ");
}

}  // namespace

Algorithm load_algorithm_file(const OwnAlgorithm& own) {
  Algorithm algorithm = own.algorithm;
  const std::string key = "algorithms." + algorithm.name;
  const auto file = reading_for(key + ".file", [&] {
    LineReader reader(own.file);
    auto read = std::make_shared<const MscclFile>(read_msccl(reader));
    const Count slices = own.slices.value_or(1);
    require_within_limits(count_operations(*read) * slices, 0,
                          [&] { return read->name + " in " + counted(slices, "slice"); });
    verify_msccl(*read);
    return read;
  });
  if (own.names_collective && algorithm.collective != file->collective)
    throw bad_key(key + ".collective", fmt::format("the file's collective is {}", name_of(file->collective)));
  algorithm.collective = file->collective;
  algorithm.check = [key, ranks = file->ranks](const JobShape& job, const CostModel&, Bytes) {
    if (job.ranks == ranks) return;
    throw bad_fit(key + ".file", fmt::format("the file is for {0}, and is run on {1}; set `ranks: {2}`, or `groups: "
                                             "{{size: {2}}}` for many copies at once",
                                             counted(ranks, "rank"), format_count(job.ranks), ranks));
  };
  return own.slices ? in_slices(algorithm, file, *own.slices) : in_any_slices(algorithm, file);
}

void load_programs(Experiment& experiment, std::vector<std::string>& notes) {
  if (experiment.workload && !experiment.is_training()) load_workload(experiment, *experiment.workload, notes);
  const auto load = [&](Algorithm& algorithm, const std::string& owner) {
    if (algorithm.origin != Origin::file) return;
    const Collective wanted = algorithm.collective;
    algorithm = load_algorithm_file(*find_own_algorithm(experiment.own_algorithms, algorithm.name));
    if (algorithm.collective == wanted) return;
    throw bad_key(owner + ".collective", fmt::format("this is {}, but the file of {} is for {}", name_of(wanted),
                                                     algorithm.name, name_of(algorithm.collective)));
  };
  for (Algorithm& algorithm : experiment.job.algorithms) {
    load(algorithm, "job");
    if (algorithm.origin == Origin::file)
      notes.push_back(algorithm.name + " is proved right, and runs in " + slices_of(algorithm));
    if (algorithm.origin == Origin::formulas)
      notes.push_back(
          algorithm.name +
          " names no chunks, so its schedule is not proved right; only its reach and its bytes are checked");
  }
  for (NeighbourSpec& neighbour : experiment.neighbours) load(neighbour.algorithm, neighbour.placement.key);
}

}  // namespace fabricheck
