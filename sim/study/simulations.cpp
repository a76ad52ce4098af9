#include "sim/study/simulations.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "common/flat_reply.hpp"
#include "common/process_pool.hpp"
#include "common/text.hpp"
#include "common/tolerances.hpp"
#include "sim/analysis/chaos.hpp"
#include "sim/network/flow/solvers/max_min/flow_engine.hpp"
#include "sim/network/flow/solvers/simgrid/simgrid_engine.hpp"
#include "sim/study/forecast.hpp"
#include "sim/study/logs.hpp"
#include "sim/study/timeline.hpp"
#include "sim/study/trace.hpp"

namespace fabricheck {
namespace {

// The items are the loads on the load map, if it fills that, and then the timeline of a training step.
using Outcome = FlatReply<ReplaySummary, double>;

class Simulations {
 public:
  Simulations(const ReplaySetup& setup, std::vector<Prediction> predictions, const std::optional<LoadMap>& load_map,
              const RunOptions& options)
      : setup_(setup),
        spec_(setup.experiment.simulation),
        predictions_(std::move(predictions)),
        load_map_(load_map),
        options_(options),
        format_(setup.network, spec_.rate_tolerance) {
    if (!options.flows_path.empty())
      flows_.emplace(options.flows_path, format_.flows_header(), "", predictions_.size());
    if (!options.links_path.empty())
      links_.emplace(options.links_path, format_.links_header(), "", predictions_.size());
    if (!options.trace_path.empty())
      trace_.emplace(options.trace_path, std::string(trace_head), std::string(trace_tail), predictions_.size());
  }

  std::vector<ResultRow> run() {
    choose_slices();
    plans_ = plan_rows(setup_, predictions_, options_);
    // How much the neighbours send depends on how long the job lasts, which the replays without them tell.
    std::vector<PlannedReplay> alone;
    for (const RowPlan& plan : plans_) alone.insert(alone.end(), plan.alone.begin(), plan.alone.end());
    const std::vector<Outcome> outcomes_alone = announce_and_run(alone, "simulating");
    std::vector<PlannedReplay> beside;
    for (std::size_t i = 0; i < alone.size(); ++i) {
      RowPlan& plan = plans_[alone[i].row];
      if (plan.beside_neighbours.empty()) continue;
      PlannedReplay& replay = plan.beside_neighbours[i % plan.alone.size()];
      replay.time_alone = outcomes_alone[i].head.time;
      beside.push_back(replay);
    }
    const std::vector<Outcome> outcomes_beside = announce_and_run(beside, "simulating with neighbours");

    std::vector<ResultRow> rows;
    std::span<const Outcome> rest_alone = outcomes_alone;
    std::span<const Outcome> rest_beside = outcomes_beside;
    for (const RowPlan& plan : plans_) {
      rows.push_back(check(predictions_[rows.size()], plan, take(rest_alone, plan.alone.size()),
                           take(rest_beside, plan.beside_neighbours.size())));
    }
    if (trace_) trace_->commit();
    if (flows_) flows_->commit();
    if (links_) links_->commit();
    return rows;
  }

 private:
  static std::span<const Outcome> take(std::span<const Outcome>& rest, std::size_t count) {
    return std::exchange(rest, rest.subspan(count)).first(count);
  }

  // The flow engine replays a file in each number of slices, without the neighbours, and the row takes the fastest.
  void choose_slices() {
    const std::size_t rows = predictions_.size();
    const JobSpec& job = setup_.experiment.job;
    const auto candidates_of = [&job](std::size_t row) -> const std::vector<Algorithm>& {
      return job.algorithms[row / job.sizes.size()].candidates;
    };
    std::vector<PlannedReplay> replays;
    std::vector<double> costs;
    for (std::size_t row = 0; row < rows; ++row) {
      for (const Algorithm& candidate : candidates_of(row)) {
        replays.push_back({predictions_.size(), EngineKind::flow, false, false, {}});
        costs.push_back(real(candidate.slices.value_or(1)));
        predictions_.push_back(predictions_[row]);
        predictions_.back().algorithm = candidate;
      }
    }
    if (replays.empty()) return;
    const std::vector<Outcome> outcomes = run_all(replays, costs, "choosing the slices");
    predictions_.resize(rows);
    std::span<const Outcome> rest = outcomes;
    for (std::size_t row = 0; row < rows; ++row) {
      std::vector<double> times;
      for (const Outcome& outcome : take(rest, candidates_of(row).size())) times.push_back(outcome.head.time);
      if (times.empty()) continue;
      Prediction& prediction = predictions_[row];
      prediction = predict(candidates_of(row)[first_of_least(times)], {prediction.ranks}, setup_.model, prediction.size,
                           prediction);
    }
  }

  ResultRow check(const Prediction& prediction, const RowPlan& plan, std::span<const Outcome> alone,
                  std::span<const Outcome> beside) {
    const std::span<const Outcome> last = beside.empty() ? alone : beside;
    const auto& [reported, items] = last[0];
    ResultRow row = check_row(prediction, alone[0].head, reported, std::string(name_of(spec_.engine)), spec_.tolerance,
                              setup_.network.fabric);
    row.rate_tolerance = spec_.rate_tolerance;
    const std::span<const double> edge_loads =
        std::span(items).first(load_map_ && !items.empty() ? load_map_->edges.size() : 0);
    row.edge_loads.assign(edge_loads.begin(), edge_loads.end());
    row.step.timeline = Timeline::from(std::span(items).subspan(edge_loads.size()));
    name_those_left_out(row, plan);
    std::optional<double> spread;
    const auto compare = [&](const std::vector<PlannedReplay>& replays, std::span<const Outcome> outcomes) {
      if (outcomes.size() < 2) return;
      const ReplaySummary& simgrid = outcomes[0].head;
      const ReplaySummary& flow = outcomes[1].head;
      const bool differ =
          std::fabs(simgrid.time - flow.time) > std::min(spec_.tolerance, tolerance::long_sum) * simgrid.time;
      const double own = differ ? spread_of(replays[1], flow) : 0;
      compare_engines(row, simgrid, flow, spec_.tolerance, own);
      if (differ) spread = std::max(spread.value_or(0), own);
    };
    compare(plan.alone, alone);
    compare(plan.beside_neighbours, beside);
    if (!spread && is_worth_probing(reported))
      spread = spread_of((beside.empty() ? plan.alone : plan.beside_neighbours).back(), last.back().head);
    if (spread) caution_of_spread(row, *spread);
    if (!spread && alone.size() == 1) caution_of_chaos(row, reported);
    return row;
  }

  void name_those_left_out(ResultRow& row, const RowPlan& plan) const {
    std::vector<std::string> names;
    for (std::uint32_t number = 0; number < setup_.neighbours.size(); ++number) {
      if (!std::ranges::binary_search(plan.neighbours, number)) names.push_back(setup_.neighbours[number].name);
    }
    if (names.empty()) return;
    row.explanations.push_back({Explanation::Kind::shortcut, "the replay leaves out " + join(names, ", ") +
                                                                 ", which can share no link with the job"});
  }

  // Other replays are chaotic only if they are long, which `caution_of_chaos` tells at no cost.
  [[nodiscard]] bool is_worth_probing(const ReplaySummary& summary) const {
    return summary.with_neighbours.link != no_link || find_policy(setup_.experiment.routing.policy).watches_load;
  }

  double spread_of(const PlannedReplay& replay, const ReplaySummary& summary) {
    if (!summary.may_be_chaotic) return 0;
    const auto time_at = [&](double change) {
      return run_all({{replay.row, EngineKind::flow, false, replay.skips_repeats, replay.neighbours, 1 + change,
                       replay.time_alone}},
                     {1}, "measuring chaos")[0]
          .head.time;
    };
    const double time = replay.engine == EngineKind::flow ? summary.time : time_at(0);
    double spread = 0;
    for (const double change : chaos_probes) {
      spread = std::max(spread, std::fabs(time_at(change) - time));
      if (!is_chaotic(time, spread)) break;
    }
    return spread;
  }

  std::vector<Outcome> announce_and_run(const std::vector<PlannedReplay>& replays, std::string_view label) {
    if (replays.empty()) return {};
    const WorkEstimate work =
        options_.on_progress ? estimate_work(setup_, predictions_, plans_, replays, options_) : WorkEstimate();
    if (options_.on_forecast) options_.on_forecast(work.forecast);
    return run_all(replays, work.costs, label);
  }

  // `costs` weigh the replays in the progress of the whole.
  std::vector<Outcome> run_all(const std::vector<PlannedReplay>& replays, const std::vector<double>& costs,
                               std::string_view label) {
    std::vector<Outcome> outcomes;
    if (spec_.engine == EngineKind::flow && !options_.isolates_flow_engine) {
      for (const PlannedReplay& replay : replays) outcomes.push_back(run_one(replay, nullptr));
      return outcomes;
    }
    if (spec_.engine != EngineKind::flow) make_simgrid_engine();  // loads it once, for all the children
    std::vector<Task> tasks;
    for (const PlannedReplay& replay : replays) {
      const Prediction& prediction = predictions_[replay.row];
      tasks.push_back({fmt::format("the simulation of {} (engine {})", prediction.name(), name_of(replay.engine)),
                       [this, &replay](const auto& on_progress) { return run_one(replay, on_progress).bytes(); }});
    }
    const auto report = [&](const std::vector<double>& done) {
      if (!options_.on_progress) return;
      options_.on_progress(label, std::inner_product(done.begin(), done.end(), costs.begin(), 0.0) /
                                      std::accumulate(costs.begin(), costs.end(), 0.0));
    };
    report({});
    for (const std::string& reply : run_in_children(tasks, options_.at_once, report))
      outcomes.push_back(Outcome::from(reply));
    return outcomes;
  }

  Outcome run_one(const PlannedReplay& planned, const std::function<void(double)>& on_progress) {
    const Prediction& prediction = predictions_[planned.row];
    const Network& network = setup_.network;
    const double rate_tolerance = spec_.rate_tolerance.value_or(0);
    const auto part_of = [&planned](std::optional<MergedFile>& file) {
      return file && planned.is_reported ? &file->part(planned.row) : nullptr;
    };
    const Job job = setup_.job(prediction.algorithm, prediction.size);
    std::optional<TraceWriter> trace;
    if (part_of(trace_) != nullptr) trace.emplace(*part_of(trace_), prediction, job, planned.row, predictions_.size());

    ReplayOptions options{setup_.experiment.routing, spec_.pacing,          nullptr, on_progress,
                          planned.time_alone,        planned.skips_repeats, {}};
    options.skips_isolated = options_.skips_isolated(spec_, planned.is_reported);
    std::optional<Timeline> timeline;
    if (prediction.step && load_map_ && planned.is_reported) timeline.emplace(prediction.step->layout, *job.program);
    if (trace || timeline) {
      options.on_computation = [&](const Computation& computation) {
        if (trace) trace->add(computation, job);
        if (timeline) timeline->add(computation);
      };
    }
    for (const std::uint32_t number : planned.neighbours) options.neighbours.push_back(&setup_.neighbours[number]);
    if (part_of(flows_) != nullptr || trace) {
      options.on_flow = [&, flows = part_of(flows_)](const FlowRecord& flow) {
        if (flows != nullptr) format_.write_flow(*flows, prediction, flow);
        if (trace) trace->add(flow, network.fabric);
      };
    }
    const auto engine = planned.engine == EngineKind::flow ? make_flow_engine({rate_tolerance, planned.speed_up})
                                                           : make_simgrid_engine();
    LinkLoads loads;
    Outcome outcome{replay(network, job, options, *engine, loads), {}};
    const std::vector<Bytes>& sizes = setup_.experiment.job.sizes;
    if (load_map_ && planned.is_reported && prediction.size == *std::max_element(sizes.begin(), sizes.end()))
      outcome.items = load_map_->loads(network, loads, outcome.head.time);
    if (timeline) timeline->append_to(outcome.items);
    if (trace) trace->finish(rate_tolerance);
    if (part_of(links_) != nullptr) format_.write_links(*part_of(links_), prediction, loads);
    for (ScratchFile* part : {part_of(flows_), part_of(links_), part_of(trace_)}) {
      if (part != nullptr) part->flush();
    }
    audit_replay(outcome.head, loads, network, rate_tolerance);
    return outcome;
  }

  const ReplaySetup& setup_;
  const SimulationSpec& spec_;
  std::vector<Prediction> predictions_;
  const std::optional<LoadMap>& load_map_;
  const RunOptions& options_;
  LogFormat format_;
  std::vector<RowPlan> plans_;
  std::optional<MergedFile> flows_, links_, trace_;
};

}  // namespace

std::vector<ResultRow> simulate(const ReplaySetup& setup, const std::vector<Prediction>& predictions,
                                const std::optional<LoadMap>& load_map, const RunOptions& options) {
  return Simulations(setup, predictions, load_map, options).run();
}

}  // namespace fabricheck
