#include "sim/study/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/config/short_forms.hpp"
#include "common/text.hpp"
#include "sim/measure/inferences.hpp"
#include "sim/placement/jobs.hpp"
#include "sim/placement/traffic_place.hpp"
#include "sim/placement/uneven_domains.hpp"
#include "sim/study/claim_checks.hpp"
#include "sim/study/workloads.hpp"
#include "topology/census.hpp"
#include "topology/family.hpp"

namespace fabricheck {

Scenario::Scenario(const Document& document) : LoadedExperiment(read_experiment(document)) {
  const LoadedFiles loaded = experiment.fabric.family->load_files(
      experiment.fabric, [&](const std::string& key) { return value_at(document.root, key) != nullptr; });
  for (const auto& [key, value] : loaded.defaults)
    resolved = with_value(
        resolved, key,
        value == Value() ? make_scalar("null", Node::Kind::null)
                         : make_scalar(plain_text(value), as_number(value) ? Node::Kind::number : Node::Kind::text),
        {});
  notes.insert(notes.end(), loaded.notes.begin(), loaded.notes.end());
  if (experiment.fabric.is_from_file()) fabric();  // only its graph tells what the servers are like
  try {
    std::ranges::copy(notes_on_bill(parts(), experiment.fabric), std::back_inserter(notes));
  } catch (const Error&) {
    // Whoever needs the fabric's size will hear why it has none.
  }
  std::ranges::copy(load_workloads(experiment, value_at(document.root, "fabric.scale_up") != nullptr),
                    std::back_inserter(notes));
  if (experiment.job.log_file) load_log();
}

Parts Scenario::parts() { return experiment.fabric.is_from_file() ? take_census(fabric()) : sizing().as_built(); }

// The log gives the sizes, unless the job lists them. Where it has a size several times, the median counts.
void Scenario::load_log() {
  JobSpec& job = experiment.job;
  const JobShape own = shape();
  BenchmarkRun run;
  try {
    LineReader reader(job.log_file.value_or(""));
    run = choose_run(read_log(reader), {job.workloads.front()->buffer()->collective, own.ranks, job.log_run,
                                        "job.measured_run", "the experiment"});
  } catch (const Error& error) {
    throw bad_key("job.measured", error.what());
  }
  notes.push_back(fmt::format("job.measured is the run at {}; {}", run.place, join(inferences_of(run).phrases, "; ")));
  notes.insert(notes.end(), run.warnings.begin(), run.warnings.end());
  if (run.servers && run.servers != own.servers && job.placement.kind != PlacementSpec::Kind::random) {
    notes.push_back(fmt::format("job.measured: the log is of {}, but the job runs on {}",
                                counted(*run.servers, "server"), format_count(own.servers)));
  }
  if (const Count groups = job.placement.groups ? placement().size() / own.ranks : 1;
      run.groups.value_or(groups) != groups) {
    throw bad_key(
        "job.measured",
        fmt::format("the log is of {} at once, but the job has {}; write job.ranks: {} and job.groups: {{size: {}}}, "
                    "with the stride of the log's groups",
                    counted(*run.groups, "group"), format_count(groups), *run.groups * own.ranks, own.ranks));
  }
  for (const auto& [size, seconds] : medians(run.points)) job.measured[size] = seconds;
  if (!job.takes_sizes_from_log) return;
  for (const std::shared_ptr<Workload>& any : std::exchange(job.workloads, {})) {
    for (const auto& [size, seconds] : job.measured) job.workloads.push_back(any->with_size(size));
  }
}

const Sizing& Scenario::sizing() { return sizing_ ? *sizing_ : sizing_.emplace(size_fabric(experiment.fabric)); }
const Fabric& Scenario::fabric() { return fabric_ ? *fabric_ : fabric_.emplace(build_fabric(experiment.fabric)); }

const Placement& Scenario::placement() {
  return placement_ ? *placement_ : placement_.emplace(place(experiment.job.placement, fabric()));
}

JobShape Scenario::shape() {
  using enum PlacementSpec::Kind;
  const JobSpec& job = experiment.job;
  const PlacementSpec& spec = job.placement;
  const Count room = sizing().accelerators;
  const std::vector<const Workload*> workloads = job.one_for_each_algorithm();
  const bool domains_matter = std::ranges::any_of(workloads, depends_on_domains);
  const bool is_scattered = spec.kind == random && spec.ranks.value_or(room) != room;
  if (fabric_ || spec.groups || spec.takes_servers || spec.kind == accelerators || spec.kind == hosts ||
      (is_scattered && domains_matter) || (spec.kind != packed && experiment.fabric.coordinates.dimensions() > 0))
    return shape_of_groups(placement(), spec, fabric().servers(), workloads);
  return packed_shape(ranks_within(spec, room), experiment.fabric.server, experiment.fabric.domain_size(),
                      experiment.fabric.coordinates);
}

CostModel Scenario::model() {
  const std::optional<Bandwidth>& reduce_rate = experiment.job.reduce_rate;
  const Cost network{experiment.alpha.value_or(sizing().alpha).seconds,
                     experiment.beta
                         ? experiment.beta->bytes_per_second
                         : sizing().beta.bytes_per_second *
                               share_of_message(*experiment.job.workloads.front(), experiment.fabric.server),
                     reduce_rate ? 1 / reduce_rate->bytes_per_second : 0};
  const std::optional<ScaleUp>& scale_up = experiment.fabric.scale_up;
  CostModel model{
      .network = network,
      .in_domain =
          scale_up ? Cost{scale_up->latency.seconds, scale_up->bandwidth.bytes_per_second, network.gamma} : network,
      .has_scale_up = scale_up.has_value(),
      .line_rate = experiment.fabric.line_rate().bytes_per_second,
      .port_efficiency = experiment.beta ? std::nullopt : std::optional(experiment.fabric.efficiency),
      .nccl = experiment.nccl,
      .longest_hops = sizing().longest_hops,
      .hop_latency = experiment.alpha ? 0 : sizing().hop_latency.seconds};
  if (experiment.fabric.is_from_file()) model = on_ports_of(placement(), fabric(), model);
  if (experiment.own_algorithms.empty() && experiment.constants.empty()) return model;
  Record variables = fabric_variables(experiment, {.sizing = sizing(), .model = model}, 1);
  std::erase_if(variables, [](const Field& field) { return field.name.starts_with(of_graph); });
  model.variables = std::make_shared<const Record>(std::move(variables));
  return model;
}

JobContext Scenario::context() {
  if (experiment.job.is_collective()) return context_of(shape(), model());
  const Placement& own = placement();
  JobContext context = context_of(shape(), model(), own, fabric());
  context.traffic_place = [this] {
    return traffic_place_of(placement(), experiment.job.placement, in_service().network, experiment.routing, model());
  };
  return context;
}

Network Scenario::network() {
  Network network(experiment.fabric, fabric());
  if (experiment.routing.file.empty()) return network;
  LineReader reader(experiment.routing.file);
  network.tables = read_forwarding_tables(reader, network.fabric);
  return network;
}

const Scenario::InService& Scenario::in_service() {
  if (in_service_) return *in_service_;
  InService made{network(), {}};
  made.faults = apply_faults(made.network, experiment.faults, experiment.fault_seed);
  prepare_routes(made.network, experiment.routing, experiment.runs_any(&Algorithm::reduces_in_switches));
  return *(in_service_ = std::make_shared<const InService>(std::move(made)));
}

const std::vector<Prediction>& Scenario::predictions() {
  if (predictions_) return *predictions_;
  const JobSpec& job = experiment.job;
  const JobContext own = context();
  const auto complete = [&](Prediction& prediction) {
    if (job.placement.groups) prediction.groups = placement().size() / own.shape.ranks;
    if (const auto found = job.measured.find(prediction.workload->size()); found != job.measured.end())
      prediction.measured = found->second;
  };
  std::vector<Prediction> all;
  for (const std::shared_ptr<Workload>& workload : job.workloads) {
    if (const Algorithm* algorithm = workload->algorithm())
      require_fit(*algorithm, own.shape, job.placement, experiment.fabric, [this] { return fabric(); });
    if (workload->names_ports()) require_one_kind_of_rank(*workload, job.placement, fabric());
    complete(all.emplace_back(for_workload(*workload, job.placement, [&] { return workload->predict(own); })));
    std::ranges::for_each(all.back().alternatives, complete);
  }
  return predictions_.emplace(std::move(all));
}

Record Scenario::workload_variables() {
  return experiment.job.is_collective() ? Record() : predictions().front().variables;
}

Scenario Scenario::with_only_row(std::size_t row) const {
  Scenario one = *this;
  one.experiment.job.workloads = {experiment.job.workloads.at(row)};
  one.predictions_.reset();
  one.in_service_.reset();  // its bundles depend on the algorithms
  return one;
}

void Scenario::verify_schedules() {
  const JobContext own = context();
  for (const std::shared_ptr<Workload>& workload : experiment.job.workloads) workload->verify(own);
}

Document base_point(const Points& points) {
  try {
    if (!points.axes().empty()) Scenario(points.base(false));
    return points.base(false);
  } catch (const Error&) {
    return points.base(true);
  }
}

}  // namespace fabricheck
