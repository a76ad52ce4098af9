#include "sim/study/claim_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "collectives/workloads/catalogue.hpp"
#include "common/config/short_forms.hpp"
#include "common/text.hpp"
#include "sim/experiment/reader.hpp"

namespace fabricheck {
namespace {

Record with_prefix(std::string_view prefix, Record record) {
  for (Field& field : record) field.name.insert(0, prefix);
  return record;
}

// Without a graph the formula's counts stand in, so that the claim can be read. They give no value.
Record graph_counts(const FabricSpec& spec, const StudyResult& result) {
  return with_prefix(of_graph, parts_record(result.graph.value_or(result.sizing.formula), spec));
}

std::vector<std::string> numeric_names(const Record& record) {
  std::vector<std::string> names;
  for (const Field& field : record) {
    if (as_number(field.value)) names.push_back(field.name);
  }
  return names;
}

// A count without a prefix is the best that is known: the graph's, if there is one.
Record fabric_figures(const FabricSpec& spec, const StudyResult& result) {
  Record figures = result.graph ? parts_record(*result.graph, spec) : Record();
  append(figures, closed_form_record(result.sizing, spec));
  append(figures, with_prefix(of_closed_form, parts_record(result.sizing.formula, spec)));
  if (result.graph) append(figures, graph_counts(spec, result));
  return figures;
}

// A column may be empty in some rows, as `measured_s` is at the sizes that the log lacks.
bool can_check(const ClaimSpec& claim, const Columns& columns, const Prediction& prediction) {
  if (claim.algorithm && *claim.algorithm != prediction.workload->name()) return false;
  if (claim.predicts == column::measured_error) return prediction.measured.has_value();
  const bool awaits_bound = std::ranges::count(prediction.fields, column::bound, &Field::name) == 0;
  if (awaits_bound && claim.predicts.starts_with("bound_")) return true;
  const Record predicted = prediction_record(columns, prediction);
  const auto field = std::ranges::find(predicted, claim.predicts, &Field::name);
  return field == predicted.end() || as_number(field->value);
}

// Only these axes decide which claims a point has, and which algorithms it runs.
bool bears_on_claims(const Axis& axis) {
  return std::ranges::any_of(axis.keys(), [](const std::string& key) {
    const auto chooses = [&key](const WorkloadKind& kind) { return key == kind.key(); };
    return key == "job" || key == "job.collective" || key == "workload" ||
           std::ranges::any_of(workload_catalogue(), chooses) || key.starts_with("job.algorithms") ||
           key.starts_with("claims");
  });
}

}  // namespace

Record fabric_variables(const Experiment& experiment, const StudyResult& result, Count ranks) {
  const FabricSpec& spec = experiment.fabric;
  const double port_speed =
      spec.is_from_file() ? result.model.line_rate / real(spec.planes) : spec.link_speed.bytes_per_second;
  Record variables = cost_variables(result.model, ranks);
  append(variables,
         {{"servers", result.sizing.servers},
          {"accelerators", result.sizing.accelerators},
          {"accelerators_per_server", spec.server.accelerators},
          {"ports_per_server", spec.server.ports},
          {"ports_per_accelerator", spec.server.ports_per_accelerator()},
          {"link_speed", port_speed},
          {"efficiency", spec.efficiency},
          {"nic_latency", spec.nic_latency.seconds},
          {"switch_latency", spec.default_switch.latency.seconds},
          {"switch_ports", spec.default_switch.ports},
          {"planes", spec.planes},
          {"domains", spec.scale_up && spec.scale_up->domain ? ceil_div(result.sizing.accelerators, spec.domain_size())
                                                             : result.sizing.servers},
          {"accelerators_per_domain", std::min(spec.domain_size(), result.sizing.accelerators)}});
  for (const Tier tier : spec.kinds().tiers) {
    const Bandwidth speed =
        result.sizing.tier_speeds.contains(tier) ? result.sizing.tier_speeds.at(tier) : spec.speed(tier);
    variables.push_back({key_name(tier) + "_speed", tier == Tier::endpoint ? port_speed : speed.bytes_per_second});
  }
  append(variables, result.sizing.parameters);
  append(variables, closed_form_record(result.sizing, spec));
  append(variables, with_prefix(of_closed_form, parts_record(result.sizing.formula, spec)));
  append(variables, graph_counts(spec, result));
  append(variables, result.workload_variables);
  for (const Field& constant : experiment.constants) {
    Record of_rank{{"m", {}}, {"r", {}}, {"s", {}}};
    for (std::size_t i = 0; i < spec.coordinates.dimensions(); ++i)
      append(of_rank, {{fmt::format("k{}", i), {}}, {fmt::format("x{}", i), {}}});
    for (const Record& others : {variables, in_columns(experiment.columns(), {}), of_rank}) {
      if (std::ranges::count(others, constant.name, &Field::name) > 0)
        throw bad_key("constants." + constant.name, "a variable has this name; choose another");
    }
  }
  append(variables, experiment.constants);
  return variables;
}

std::vector<ClaimCheck> evaluate_claims(const Experiment& experiment, const StudyResult& result,
                                        const std::vector<Prediction>& predictions, Count ranks) {
  if (experiment.claims.empty()) return {};
  const Record variables = fabric_variables(experiment, result, ranks);
  std::vector<std::string> of_fabric = numeric_names(fabric_figures(experiment.fabric, result));
  const std::vector<std::string> graph_names = numeric_names(graph_counts(experiment.fabric, result));
  of_fabric.insert(of_fabric.end(), graph_names.begin(), graph_names.end());
  const auto value_with = [&](const ClaimSpec& claim, const Record& known) {
    const double value = Formula{claim.formula, "claims." + claim.name + ".formula"}.evaluate(known);
    const bool needs_graph = std::any_of(graph_names.begin(), graph_names.end(),
                                         [&claim](const std::string& name) { return mentions(claim.formula, name); });
    return needs_graph && !result.graph ? std::nullopt : std::optional(value);
  };
  const Columns columns = experiment.columns();
  std::vector<std::string> of_job = numeric_names(columns);

  std::vector<ClaimCheck> checks;
  for (const ClaimSpec& claim : experiment.claims) {
    require_totals(claim.predicts + " " + claim.formula, result.graph.value_or(result.sizing.formula),
                   experiment.fabric);
    if (std::count(of_job.begin(), of_job.end(), claim.predicts) == 0) {
      if (std::count(of_fabric.begin(), of_fabric.end(), claim.predicts) == 0) {
        of_job.insert(of_job.end(), of_fabric.begin(), of_fabric.end());
        throw bad_key("claims." + claim.name + ".predicts",
                      fmt::format("{} is no figure of this experiment{}", in_quotes(claim.predicts),
                                  suggestion(claim.predicts, of_job)));
      }
      checks.push_back({claim, std::nullopt, value_with(claim, variables), std::nullopt});
      continue;
    }
    const auto checks_it = [&](const Prediction& prediction) { return can_check(claim, columns, prediction); };
    if (claim.must_be_checked && !predictions.empty() && std::ranges::none_of(predictions, checks_it)) {
      throw bad_key("claims." + claim.name + ".predicts",
                    fmt::format("{} is empty in every row of the claim, so it cannot be checked; run a size and an "
                                "algorithm that have it, or leave out `within`",
                                in_quotes(claim.predicts)));
    }
    for (std::size_t row = 0; row < predictions.size(); ++row) {
      if (claim.algorithm && *claim.algorithm != predictions[row].workload->name()) continue;
      Record with_size = variables;
      if (experiment.job.has_sizes()) with_size.push_back({"m", predictions[row].workload->size()});
      checks.push_back({claim, row, value_with(claim, with_size), std::nullopt});
    }
  }
  return checks;
}

namespace {

std::vector<std::string> ambiguous_counts(const Experiment& experiment, const StudyResult& result) {
  std::vector<std::string> cautions;
  if (!result.graph || experiment.claims.empty()) return cautions;
  const Record by_formula = parts_record(result.sizing.formula, experiment.fabric);
  for (const Field& count : parts_record(*result.graph, experiment.fabric)) {
    for (const ClaimSpec& claim : experiment.claims) {
      if (count.value == value_of(by_formula, count.name) || !mentions(claim.formula, count.name)) continue;
      cautions.push_back(
          fmt::format("in the claim {0}, `{1}` is the closed form's {2}, but the graph has {3}; write `graph_{1}` or "
                      "`closed_form_{1}` to say which is meant",
                      claim.name, count.name, plain_text(value_of(by_formula, count.name)), plain_text(count.value)));
    }
  }
  return cautions;
}

}  // namespace

void require_claims_to_run(const Points& points) {
  std::vector<std::size_t> other_axes;
  for (std::size_t axis = 0; axis < points.axes().size(); ++axis) {
    if (!bears_on_claims(points.axes()[axis])) other_axes.push_back(axis);
  }
  std::set<std::string> kept;
  std::map<std::string, Count> dropped;  // each with a point
  for (Count point = 0; point < points.size(); ++point) {
    if (std::ranges::any_of(other_axes, [&](std::size_t axis) { return points.position(point, axis) != 0; })) continue;
    const Document document = points.document(point);
    const NodePtr claims = value_at(document.root, "claims");
    if (!claims) continue;
    try {
      for (const ClaimSpec& claim : read_experiment(document).experiment.claims) kept.insert(claim.name);
    } catch (const Error&) {
      return;  // the point will fail with its reason, and a valid one like it may run the claim
    }
    for (const Entry& claim : claims->entries) {
      if (value_at(claim.value, "within")) dropped.try_emplace(claim.key, point);
    }
  }
  for (const auto& [name, point] : dropped) {
    if (kept.contains(name)) continue;
    throw located(bad_key("claims." + name + ".algorithm",
                          "no point of the sweep runs this algorithm, so the claim cannot be checked; run it, name "
                          "another, or leave out `within`"),
                  points.document(point));
  }
}

void settle_claims(const Experiment& experiment, StudyResult& result) {
  if (result.claims.empty()) return;
  add_remarks(result.remarks, Remark::Kind::caution, ambiguous_counts(experiment, result), on_claims);
  const Columns columns = experiment.columns();
  for (ClaimCheck& check : result.claims) {
    Record figures = check.row ? Record() : fabric_figures(experiment.fabric, result);
    if (check.row)
      figures = result.rows.empty() ? prediction_record(columns, result.predictions[*check.row])
                                    : row_record(columns, result.rows[*check.row]);
    check.ours = as_number(value_of(figures, check.claim.predicts));
    check.is_saturated = !check.ours && check.row && !result.rows.empty() && result.rows[*check.row].is_saturated();
  }
}

}  // namespace fabricheck
