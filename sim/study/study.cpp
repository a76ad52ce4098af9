#include "sim/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/tolerances.hpp"
#include "sim/analysis/counts.hpp"
#include "sim/network/catalogue/engines.hpp"
#include "sim/study/bounds.hpp"
#include "sim/study/claim_checks.hpp"
#include "sim/study/conditions.hpp"
#include "sim/study/simulations.hpp"
#include "topology/census.hpp"
#include "topology/family.hpp"

namespace fabricheck {
namespace {

StudyResult from_closed_forms(Scenario& scenario) {
  StudyResult result{.sizing = scenario.sizing(), .model = scenario.model()};
  result.add_findings(result.sizing.findings);
  return result;
}

StudyResult from_census(Scenario& scenario) {
  const Sizing& sizing = scenario.sizing();
  StudyResult result = from_closed_forms(scenario);
  result.graph = take_census(scenario.fabric());
  if (!sizing.expected) return result;
  const CountsCheck check = check_counts(*result.graph, sizing, scenario.experiment.fabric);
  result.counts_verdict = check.verdict;
  result.add_findings(check.findings);
  return result;
}

// The claims come before any replay, so that a bad formula costs no time.
void add_predictions(Scenario& scenario, StudyResult& result) {
  result.predictions = scenario.predictions();
  result.shape = scenario.shape();
  result.workload_variables = scenario.workload_variables();
  for (const Prediction& prediction : result.predictions) {
    for (const Remark& remark : prediction.remarks) add_remarks(result.remarks, remark.kind, {remark.text});
  }
  result.claims = evaluate_claims(scenario.experiment, result, result.predictions, result.shape->ranks);
}

// Only now is it known which rows have an upper end to check a claim against.
void add_bounds_and_their_claims(Scenario& scenario, StudyResult& result, const RunOptions& options) {
  if (!scenario.experiment.bound_gap) return;
  add_bounds(scenario, result, options.on_progress);
  result.claims = evaluate_claims(scenario.experiment, result, result.predictions, scenario.shape().ranks);
}

}  // namespace

Status StudyResult::status() const {
  const bool row_failed =
      std::any_of(rows.begin(), rows.end(), [](const ResultRow& row) { return row.verdict() == Verdict::mismatch; });
  const bool claim_failed =
      std::any_of(claims.begin(), claims.end(), [](const ClaimCheck& check) { return check.holds() == false; });
  return row_failed || claim_failed || counts_verdict == Verdict::mismatch ? Status::check_failed : Status::fine;
}

StudyResult size_experiment(Scenario& scenario, const RunOptions& options) {
  StudyResult result = from_closed_forms(scenario);
  result.add_findings(result.sizing.why_even_differs);
  add_predictions(scenario, result);
  require_conditions(scenario);
  constexpr Count quickly_verified = 1024;  // ranks
  if (result.shape->ranks <= quickly_verified) scenario.verify_schedules();
  add_bounds_and_their_claims(scenario, result, options);
  result.ranking = rank_by_formula(result.predictions, scenario.context(), scenario.experiment.fabric, result.sizing);
  settle_claims(scenario.experiment, result);
  return result;
}

StudyResult build_experiment(Scenario& scenario) {
  const Experiment& experiment = scenario.experiment;
  const Fabric& fabric = scenario.fabric();
  require_conditions(scenario);
  StudyResult result = from_census(scenario);
  const GraphAudit& audit = result.audit.emplace(audit_graph(fabric));
  result.add_findings(audit.findings);
  result.add_findings(experiment.fabric.family->survey(fabric));
  if (!audit.is_sound() && result.counts_verdict) result.counts_verdict = Verdict::mismatch;
  if (const std::vector<std::string> wrong = check_distances(audit.distances, result.sizing); !wrong.empty()) {
    result.add_findings(wrong);
    result.counts_verdict = Verdict::mismatch;
  }

  // An odd endpoint belongs to neither half, which the formula ignores.
  const double promised = result.sizing.bisection.gbps();
  const Count networks = fabric.traits().isolated_rails ? experiment.fabric.server.ports : fabric.planes();
  const double odd_endpoints = real(networks) * experiment.fabric.link_speed.gbps() / 2;
  if (audit.bisection_gbps + odd_endpoints < promised * (1 - tolerance::replay)) {
    result.add_findings({fmt::format("the graph's bisection is at most {}, {:.3g}% short of the formula's {}",
                                     format_gbps(audit.bisection_gbps), 100 * (1 - audit.bisection_gbps / promised),
                                     format_gbps(promised))});
  }
  if (!experiment.claims.empty()) {
    result.workload_variables = scenario.workload_variables();
    result.claims = evaluate_claims(experiment, result, {}, scenario.shape().ranks);
  }
  if (result.claims.size() < experiment.claims.size())
    result.add_findings({"claims about the job are not checked here; they need `fabricheck run`"});
  settle_claims(experiment, result);
  return result;
}

PreparedRun prepare(Scenario& scenario) {
  require_engine(scenario.experiment.simulation);
  scenario.experiment.fabric.family->require_runnable(scenario.experiment.fabric);
  PreparedRun run{ReplaySetup(scenario), from_census(scenario)};
  run.result.add_findings(run.setup.findings);
  std::ranges::copy(run.setup.neighbour_remarks, std::back_inserter(run.result.remarks));
  add_predictions(scenario, run.result);
  scenario.verify_schedules();
  return run;
}

void validate_experiment(Scenario& scenario) {
  const PreparedRun run = prepare(scenario);
  require_routes(run.setup, scenario.predictions());
}

StudyResult run_experiment(Scenario& scenario, const RunOptions& options) {
  PreparedRun run = prepare(scenario);
  StudyResult& result = run.result;
  add_bounds_and_their_claims(scenario, result, options);
  if (options.maps_loads) result.load_map.emplace(run.setup.network);
  result.rows = simulate(run.setup, std::exchange(result.predictions, {}), result.load_map, options);
  check_bounds(scenario.experiment, result.rows);
  if (options.advises) advise_on_bounds(run.setup, result.rows, options.on_progress);
  result.ranking = rank_by_replay(result.rows);
  result.fits = fit_replays(result.rows, run.setup.context);
  settle_claims(scenario.experiment, result);
  return std::move(result);
}

}  // namespace fabricheck
