// The keys of a workload, which stands in place of the job.
#include "sim/experiment/sections.hpp"

namespace fabricheck {
namespace {

struct WorkloadKeys : WorkloadSpec {
  const std::vector<OwnAlgorithm>* own = nullptr;
  bool can_run_nccl = false;
};

constexpr const char* automatic = "auto";

KeyOf<WorkloadKeys> algorithm_key(const Named<Collective>& named) {
  const auto read = [collective = named.value](KeyReader& keys, const std::string& path, WorkloadKeys& workload) {
    const Algorithm& algorithm = workload.algorithms.at(index(collective)) =
        keys.choice(path) == automatic ? automatic_algorithm(collective, workload.can_run_nccl)
                                       : read_algorithm(keys, path, collective, *workload.own);
    if (algorithm.origin == Origin::file)
      keys.fail(path, "an MSCCL file cannot run inside a workload; write the algorithm as formulas");
  };
  const auto applies = [collective = named.value](const WorkloadKeys& workload, const KeyReader&) {
    return workload.kind == WorkloadKind::chakra || (workload.kind == WorkloadKind::training && !has_root(collective));
  };
  return KeyOf<WorkloadKeys>("workload.algorithms." + std::string(named.name), KeyType::choice,
                             "The algorithm of this collective", read)
      .one_of({automatic})
      .named_in_or_own(algorithm_catalogue())
      .by_default(automatic)
      .only_for(has_root(named.value) ? "Chakra traces" : "Chakra traces and training steps", applies)
      .see("programs.md#algorithms");
}

const KeyTable<WorkloadKeys>& workload_keys() {
  using Row = KeyOf<WorkloadKeys>;
  static const KeyTable<WorkloadKeys> table = [] {
    const auto is_chakra = [](const WorkloadKeys& workload, const KeyReader&) {
      return workload.kind == WorkloadKind::chakra;
    };
    constexpr std::string_view traces = "Chakra traces";
    // clang-format off
    KeyTable<WorkloadKeys> keys{"Workload", {
      Row("workload.goal", takes::file, &WorkloadSpec::file, "A program in GOAL's text; give one of this and the next two").see("programs.md#goal-files"),
      Row("workload.chakra", takes::file, &WorkloadSpec::file, "The files of a Chakra trace, as in `\"trace.{rank}.et\"`").see("programs.md#chakra-traces"),
      Row("workload.training", KeyType::section, "One step of training a transformer").see("training.md"),
      Row("workload.rank", rank_kind_names, &WorkloadSpec::rank, "What a rank of the file stands for; a server has all its ports")
          .otherwise("`accelerator`, but required if the file names several NICs and fits either way").see("programs.md#goal-files")
          .only_for("GOAL files", [](const WorkloadKeys& workload, const KeyReader&) { return workload.kind == WorkloadKind::goal; }),
      Row("workload.groups", takes::file, &WorkloadSpec::groups_file, "JSON with the ranks of each process group").otherwise("those that the trace records")
          .only_for(traces, is_chakra),
      Row("workload.flops", takes::flops, &WorkloadSpec::flops, "The rate for nodes that have `num_ops` and no duration").only_for(traces, is_chakra),
      Row("workload.bytes_per_element", takes::number, &WorkloadSpec::bytes_per_element, "Multiplies the sizes; STAGE's traces need it")
          .otherwise("sizes are bytes").only_for(traces, is_chakra)
          .must([](const WorkloadKeys& workload) { return workload.bytes_per_element != 0; }, "this must be above 0"),
      Row("workload.algorithms", KeyType::section, "By collective")}};
    // clang-format on
    for (const Named<Collective>& named : collective_names) keys.rows.push_back(algorithm_key(named));
    return keys;
  }();
  return table;
}

}  // namespace

std::vector<KeySection> workload_sections() {
  return {workload_keys().section(), placement_section("workload"), training_section()};
}

void read_workload(KeyReader& keys, Experiment& experiment) {
  if (keys.has("job"))
    keys.fail("job", "a workload stands in place of the job, so remove one; `job: null` removes an inherited job");
  if (keys.has("workload.reduce_rate"))
    keys.fail("workload.reduce_rate", "in a workload reducing takes no time of its own; only `job` has this key");
  if (find_own_algorithm(experiment.own_algorithms, automatic) != nullptr)
    keys.fail("algorithms.auto", "in a workload this name stands for the default; choose another, such as my-auto");
  WorkloadKeys workload{{}, &experiment.own_algorithms, keys.has("nccl.gpu") && experiment.fabric.scale_up};
  Count kinds = 0;
  for (const auto& [kind, name] : workload_names) {
    if (keys.has("workload." + std::string(name)) && kinds++ == 0) workload.kind = kind;
  }
  if (kinds != 1) keys.fail("workload", "a workload has exactly one of the keys goal, chakra and training");
  workload_keys().read(keys, workload);
  if (keys.has("workload.training")) workload.training = read_training(keys);
  experiment.workload = workload;
  keys.add_name(std::string(name_of(workload.kind)));
  experiment.job = {.algorithms = {{.name = std::string(name_of(workload.kind)), .origin = Origin::workload}},
                    .sizes = {0},
                    .placement = read_placement(keys, "workload")};
  experiment.job.placement.takes_servers = workload.rank == RankKind::server;
}

}  // namespace fabricheck
