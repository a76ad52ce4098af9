#include "sim/study/workloads.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "collectives/rail_rings.hpp"
#include "collectives/workloads/training/closed_form.hpp"
#include "collectives/workloads/training/step_program.hpp"
#include "common/text.hpp"
#include "sim/analysis/explain.hpp"
#include "sim/execute/phases.hpp"
#include "sim/network/ideal/longest_chain.hpp"
#include "sim/placement/jobs.hpp"

namespace fabricheck {
namespace {

// What one collective costs one group, by its algorithm's formula. Groups that lie alike are worked out once.
class CollectiveCosts {
 public:
  struct OneRun {
    double time = 0;
    Traffic traffic{};
  };

  CollectiveCosts(const Placement& placement, const Fabric& fabric, const CostModel& model)
      : placement_(placement), fabric_(fabric), model_(model) {}

  void move_to(std::span<const Rank> members) {
    place_ = place_of_group(members, placement_, fabric_, model_);
    first_member_ = members.front();
    known_ = &by_shape_[{place_.shape.first_ranks, port_bounds(place_.shape), place_.model.line_rate}];
  }

  const OneRun& of(const Algorithm& algorithm, Bytes size) {
    const auto [found, is_new] = known_->try_emplace({algorithm.collective, size});
    if (!is_new) return found->second;
    const Algorithm& own = algorithm_for_group(algorithm, place_.shape, place_.model);
    if (algorithm.is_automatic) chosen_[own.name].emplace(place_.shape.ranks, place_.shape.domains);
    return found->second = work_out(own, size);
  }

  [[nodiscard]] std::vector<std::string> findings() const {
    constexpr std::size_t most_named = 4;
    const std::string_view domain = domain_noun(fabric_.servers().domains_span_servers());
    std::vector<std::string> sentences;
    for (const auto& [name, shapes] : chosen_) {
      std::vector<std::string> groups;
      for (const auto& [ranks, domains] : shapes)
        groups.push_back(counted(ranks, "rank") + " in " + counted(domains, domain));
      if (groups.size() > most_named) {
        groups.resize(most_named);
        groups.emplace_back("other shapes");
      }
      sentences.push_back(
          fmt::format("workload.algorithms: auto runs {} in groups of {}", name, join(groups, ", and of ")));
    }
    return sentences;
  }

  std::vector<std::string> cautions;
  std::set<std::string> inexact;

 private:
  OneRun work_out(const Algorithm& algorithm, Bytes size) {
    const auto& [shape, model] = place_;
    const std::string key = "workload.algorithms." + std::string(name_of(algorithm.collective));
    if (algorithm.needs_even_domains && !shape.is_even()) {
      throw bad_fit(key, fmt::format("{} needs equally many of a group's ranks in each of its servers or scale-up "
                                     "domains, and a group of rank {} has up to {} of its {} in one of {}",
                                     algorithm.name, index(first_member_), shape.max_ranks_per_domain, shape.ranks,
                                     shape.domains));
    }
    const std::optional<std::string> caution = algorithm.caution ? algorithm.caution(shape, model) : std::nullopt;
    if (caution && std::ranges::count(cautions, caution) == 0) cautions.push_back(*caution);
    try {
      const Prediction prediction = predict(algorithm, shape, model, size);
      const auto [least, most] = prediction.declared_gap();
      if (algorithm.origin == Origin::formulas || std::max(-least, most) > large_gap * prediction.time)
        inexact.insert(algorithm.name);
      OneRun run{prediction.time};
      if (algorithm.verify) algorithm.verify(shape, model, size);
      const std::unique_ptr<Schedule> schedule = algorithm.schedule(shape, model, size);
      const auto add = [&](const auto& data, Count times) {
        run.traffic.transfers += times;
        run.traffic.bytes += real(times) * real(schedule->bytes_of(data, size));
      };
      for (const Phase& phase : phases_of(*schedule))
        schedule->for_each_send(phase.first_step,
                                [&](std::uint32_t, Rank, const Send& send) { add(send, phase.steps); });
      for (const SwitchReduction& reduction : schedule->switch_reductions()) add(reduction, 1);
      return run;
    } catch (const Error& error) {
      throw error.key().starts_with("job") ? bad_key(key, error.what()) : error;
    }
  }

  using Known = std::map<std::pair<Collective, Bytes>, OneRun>;

  const Placement& placement_;
  const Fabric& fabric_;
  const CostModel& model_;
  GroupPlace place_;
  Rank first_member_{};
  std::map<std::tuple<std::vector<std::uint32_t>, std::vector<std::uint32_t>, double>, Known> by_shape_;
  std::map<std::string, std::set<std::pair<Count, Count>>> chosen_;  // the ranks and domains of each algorithm's groups
  Known* known_ = nullptr;
};

// T = (m + (p - 1) / v) S + 2 (p - 1) x + the first stage's last collectives. S is the mean over the stages, each of
// which is as slow as its slowest group.
StepPrediction predict_step(const TrainingLayout& layout, const AlgorithmsByCollective& algorithms,
                            CollectiveCosts& costs, const Cost& network) {
  StepPrediction step{layout};
  const Count stages = layout.spec.pipeline;
  const double m = real(layout.micro_batches);
  std::vector<StageCounts> counts;
  for (Count stage = 0; stage < stages; ++stage)
    step.terms[compute_term] += m * counts.emplace_back(count_stage(layout, stage)).compute / real(stages);
  double at_end = 0;
  for (const GroupKind kind : group_kinds) {
    if (layout.size_of(kind) == 1) continue;
    Traffic& traffic = step.traffic.at(index(axis_of(kind)));
    const auto time_of = [&](const std::vector<CollectiveCount>& collectives, Count rounds) {
      double time = 0;
      for (const auto& [group, collective, size, times] : collectives) {
        if (group != kind) continue;
        const CollectiveCosts::OneRun& run = costs.of(algorithms.at(index(collective)), size);
        time += real(times * rounds) * run.time;
        traffic = {traffic.transfers + times * rounds * run.traffic.transfers,
                   traffic.bytes + real(times * rounds) * run.traffic.bytes};
      }
      return time;
    };
    std::vector<double> in_passes(stages), after_passes(stages);
    for (const std::vector<Rank>& members : layout.groups_of(kind)) {
      const Count stage = layout.stage_of(index(members[0]));
      costs.move_to(members);
      in_passes[stage] = std::max(in_passes[stage], time_of(counts[stage].per_micro_batch, layout.micro_batches));
      after_passes[stage] = std::max(after_passes[stage], time_of(counts[stage].at_end, 1));
    }
    for (const double time : in_passes) step.terms.at(index(axis_of(kind))) += time / real(stages);
    at_end += after_passes[0];
  }
  step.stage = step.time() / m;
  step.hop = network.alpha + real(layout.hop) / network.beta;
  step.terms[bubble_term] = real(stages - 1) / real(layout.spec.interleave) * step.stage;
  step.terms[index(ParallelAxis::pipeline)] = 2 * real(stages - 1) * step.hop;
  step.terms[index(ParallelAxis::data)] += at_end;
  step.traffic[index(ParallelAxis::pipeline)] = {count_hops(layout), real(count_hops(layout)) * real(layout.hop)};
  step.inexact.assign(costs.inexact.begin(), costs.inexact.end());
  step.without_network = longest_chain(lone_pipeline(layout), {0, HUGE_VAL});
  return step;
}

// ATLAHS writes a server as one rank with a NIC for each GPU, and other tools write a rank for each GPU.
void require_one_kind_of_rank(const Experiment& experiment, const Fabric& fabric) {
  PlacementSpec as_servers = experiment.job.placement;
  if (experiment.fabric.server.accelerators == 1 || as_servers.kind == PlacementSpec::Kind::accelerators) return;
  as_servers.takes_servers = true;
  as_servers.ranks.reset();
  if (place(as_servers, fabric).size() < experiment.job.placement.ranks) return;
  throw bad_key("workload.rank",
                "the file names several NICs, and its ranks would fit as accelerators or as whole servers; write rank: "
                "server if a rank is a host with all its ports, as in ATLAHS, and otherwise rank: accelerator");
}

// An error without a place of its own is the workload's.
template <class Work>
auto as_workload(std::string_view kind, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.key().empty() ? bad_key("workload." + std::string(kind), error.what()) : error;
  }
}

}  // namespace

PlacedWorkload place_workload(Experiment& experiment, const Placement& placement, const Fabric& fabric,
                              const CostModel& model) {
  const WorkloadSpec workload = experiment.workload.value_or(WorkloadSpec());
  Algorithm& algorithm = experiment.job.algorithms.front();
  CollectiveCosts costs(placement, fabric, model);
  if (workload.kind == WorkloadKind::training) {
    const auto step = as_workload("training", [&] {
      return std::make_shared<const StepPrediction>(
          predict_step({workload.training, placement.size()}, workload.algorithms, costs, model.network));
    });
    algorithm.predict = [step](const JobShape&, const CostModel&, double) { return step->time(); };
    algorithm.program = [step, workload, has_barrier = experiment.simulation.pacing == Pacing::lockstep](
                            const CostModel&, Bytes) {
      return as_workload("training", [&] {
        return std::make_shared<const Program>(step_program(step->layout, workload.algorithms, has_barrier));
      });
    };
    return {step, costs.cautions, costs.findings()};
  }

  const std::shared_ptr<const Program> program = algorithm.program(model, 0);
  if (program->names_ports && !workload.rank) require_one_kind_of_rank(experiment, fabric);
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> times;
  for (const Program::GroupCall& use : program->group_calls()) {
    costs.move_to(program->groups[use.group]);
    times[{use.group, use.call}] = costs.of(program->calls[use.call].algorithm, program->calls[use.call].size).time;
  }
  algorithm.predict = [program, times, kind = workload.kind](const JobShape&, const CostModel& own, double) {
    return as_workload(name_of(kind), [&] {
      return longest_chain(*program, own.network, [&times](std::uint32_t group, std::uint32_t call) {
        return times.at({group, call});
      });
    });
  };
  return {nullptr, costs.cautions, costs.findings()};
}

}  // namespace fabricheck
