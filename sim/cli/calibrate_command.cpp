#include <fmt/format.h>

#include <cmath>

#include "common/config/key_reader.hpp"
#include "common/text.hpp"
#include "sim/cli/loading.hpp"
#include "sim/measure/calibration.hpp"
#include "sim/measure/inferences.hpp"
#include "sim/output/formats.hpp"
#include "sim/placement/placement.hpp"
#include "sim/study/workloads.hpp"

namespace fabricheck {
namespace {

constexpr const char* given_by = "the command line";

// An option takes the same names as its key.
std::size_t choice_of(std::string_view option, std::string_view key, const std::string& text) {
  try {
    return match_choice(text, find_key(key)->choices);
  } catch (const Error& error) {
    throw bad_input(fmt::format("{}: {}", option, error.what()));
  }
}

// One of the user's, with the values that its formulas may name.
struct Chosen {
  Algorithm algorithm;
  CostModel model{};
};

// The experiment without what it runs.
Document cluster_of(const Arguments& arguments) {
  return load_document(arguments.experiment, {"job=null", "workload=null", "claims=null", "sweep=null", "search=null"});
}

// One log cannot tell the time on the scale-up links from that on the network.
bool has_two_costs(const Algorithm& algorithm) {
  return algorithm.origin == Origin::catalogue &&
         (algorithm.name == "hierarchical-ring" || algorithm.reduces_in_switches);
}

// An MSCCL file, with its longest chain for a formula.
Algorithm as_formula(NamedAlgorithm named, Collective of_log) {
  if (!named.names_collective) named.algorithm.collective = of_log;
  const std::shared_ptr<Workload> file = msccl_workload(named, 0, "algorithms." + named.algorithm.name + ".file");
  file->load({});
  Algorithm algorithm = named.algorithm;
  algorithm.origin = Origin::formulas;
  algorithm.predict = [file](const JobShape& job, const CostModel& model, double bytes) {
    return file->with_size(static_cast<Bytes>(bytes))->time(context_of(job, model));
  };
  algorithm.check = [predict = algorithm.predict](const JobShape& job, const CostModel& model, Bytes bytes) {
    predict(job, model, real(bytes));
  };
  return algorithm;
}

std::optional<Chosen> own_algorithm(const Arguments& arguments, const BenchmarkRun& run) {
  if (arguments.experiment.empty()) return std::nullopt;
  const Document document = cluster_of(arguments);
  try {
    Scenario scenario(document);
    const NamedAlgorithm* own = find_own_algorithm(scenario.experiment.own_algorithms, arguments.algorithm);
    if (own == nullptr) return std::nullopt;
    Chosen chosen{own->file.empty() ? own->algorithm : as_formula(*own, run.collectives.front()), scenario.model()};
    if (chosen.algorithm.collective != run.collectives.front()) {
      throw bad_input(fmt::format("--algorithm: the log is of {}, and {} is for {}", name_of(run.collectives.front()),
                                  chosen.algorithm.name, name_of(chosen.algorithm.collective)));
    }
    chosen.algorithm.check({.ranks = run.ranks.value_or(1)}, chosen.model, run.points.back().size);
    return chosen;
  } catch (const Error& error) {
    throw located(error, document);
  }
}

Chosen algorithm_for(const Arguments& arguments, const BenchmarkRun& run) {
  const Collective collective = run.collectives.front();
  if (const std::optional<Chosen> own = arguments.algorithm.empty() ? std::nullopt : own_algorithm(arguments, run))
    return *own;
  const std::string name =
      arguments.algorithm.empty()
          ? (arguments.experiment.empty() ? default_algorithms(collective).front() : "nccl")
          : find_key("job.algorithms")->choices[choice_of("--algorithm", "job.algorithms", arguments.algorithm)];
  const Algorithm* algorithm = find_algorithm(collective, name);
  if (algorithm == nullptr)
    throw bad_input(fmt::format("--algorithm: the log is of {}, which has no algorithm {}", name_of(collective), name));
  if (!algorithm->is_nccl() && !has_two_costs(*algorithm) && !arguments.experiment.empty())
    throw bad_input(
        "--experiment is only for --algorithm nccl, hierarchical-ring or in-network, or for an algorithm that it "
        "defines");
  return {*algorithm};
}

// The option overrules the host names, which containers may share.
void settle_servers(const Arguments& arguments, BenchmarkRun& run) {
  if (arguments.ranks_per_server == 0) return;
  const Count ranks = run.ranks.value_or(1);
  run.servers = ceil_div(ranks, Count{arguments.ranks_per_server});
  run.servers_from = given_by;
  run.ranks_per_server.reset();
  if (ranks % arguments.ranks_per_server == 0) run.ranks_per_server = arguments.ranks_per_server;
}

JobShape shape_for(const Arguments& arguments, const BenchmarkRun& run, const Algorithm& algorithm) {
  const Count ranks = run.ranks.value_or(1);
  if (algorithm.numbering == Numbering::as_placed) return {.ranks = ranks, .domains = ranks};
  if (!run.ranks_per_server) {
    throw bad_input(
        fmt::format("{} needs to know how the {} ranks fill their servers; give --ranks-per-server, a divisor of that",
                    algorithm.name, ranks));
  }
  const Count each = *run.ranks_per_server;
  return packed_shape(ranks, {each, arguments.ports_per_server != 0 ? arguments.ports_per_server : each}, each);
}

// A fit, and the YAML that puts it into an experiment.
struct Fitted {
  Calibration fit;
  Record fields;
  std::string block;
};

// The experiment gives the hardware. The log's ranks fill its servers as the log says, or else one after another.
JobShape shape_on(const FabricSpec& fabric, const BenchmarkRun& run, const Algorithm& algorithm) {
  const Count ranks = run.ranks.value_or(1);
  const Count whole = fabric.server.accelerators;
  const Count each = run.ranks_per_server.value_or(std::min(whole, ranks));
  if (each > whole) {
    throw bad_input(
        fmt::format("the log has {} in a server, but the experiment's servers have {}; if servers share a host name, "
                    "give --ranks-per-server",
                    counted(each, "rank"), counted(whole, "accelerator")));
  }
  JobShape shape = packed_shape(ranks, fabric.server, fabric.domain_size() / whole * each);
  if (!shape.is_even() || (run.servers && !run.ranks_per_server))
    throw bad_input(
        fmt::format("{} needs equally many ranks in each server or scale-up domain, and the log's {} are not so placed",
                    algorithm.name, format_count(ranks)));
  return shape;
}

// The experiment gives the costs of the scale-up links, and the rest of each time is the network's.
Calibration fit_network(const Arguments& arguments, const BenchmarkRun& run, const Algorithm& algorithm) {
  if (arguments.experiment.empty()) {
    if (run.ranks_per_server == 1U) return calibrate(run.points, algorithm, shape_for(arguments, run, algorithm));
    throw bad_input(algorithm.name +
                    " spends part of its time inside the servers; give an experiment that describes "
                    "their scale-up links with --experiment, or --ranks-per-server 1");
  }
  if (arguments.ports_per_server != 0)
    throw bad_input("--ports-per-server: " + algorithm.name + " takes the ports from the experiment");
  const Document document = cluster_of(arguments);
  try {
    Scenario scenario(document);
    const JobShape shape = shape_on(scenario.experiment.fabric, run, algorithm);
    if (shape.domains < 2)
      throw bad_input(
          "the fit is of the network, so it needs a log of several servers or scale-up domains, and this is of one");
    return calibrate(run.points, algorithm, shape, scenario.model());
  } catch (const Error& error) {
    throw located(error, document);
  }
}

Fitted fit_alpha_and_beta(const Arguments& arguments, const BenchmarkRun& run, const Algorithm& algorithm,
                          const CostModel& model) {
  const Calibration fit = has_two_costs(algorithm)
                              ? fit_network(arguments, run, algorithm)
                              : calibrate(run.points, algorithm, shape_for(arguments, run, algorithm), model);
  return {fit,
          {{"alpha_s", fit.alpha}, {"beta_Bps", or_null(fit.beta)}},
          fmt::format("model:  # for {} only\n  alpha: {:.5g}us\n{}", algorithm.name, fit.alpha * 1e6,
                      fit.beta ? fmt::format("  beta: {:.5g}GB/s\n", *fit.beta / 1e9) : "")};
}

// The whole section as the experiment has it, so that it can replace that.
std::string nccl_block(const Node& section, const NcclFactors& factors) {
  std::string block = "nccl:\n";
  for (const Entry& entry : section.entries) {
    if (entry.key == "factors" || entry.value->kind == Node::Kind::null) continue;
    std::vector<std::string> items;
    for (const Entry& item : entry.value->entries) items.push_back(item.value->text);
    block += fmt::format("  {}: {}\n", entry.key, items.empty() ? entry.value->text : "[" + join(items, ", ") + "]");
  }
  return block + fmt::format("  factors: {{latency: {:.4g}, rail: {:.4g}, ll: {:.4g}}}\n", factors.latency,
                             factors.rail, factors.ll);
}

Fitted fit_nccl(const Arguments& arguments, const BenchmarkRun& run, const Algorithm& nccl, Console& console) {
  if (arguments.experiment.empty())
    throw bad_input(
        "nccl needs the cluster's GPUs, ports and NVLink; give an experiment that describes them with --experiment");
  if (arguments.ports_per_server != 0) throw bad_input("--ports-per-server: nccl takes the ports from the experiment");
  if (run.tool != BenchmarkRun::Tool::nccl_tests) console.note("this is no log of nccl-tests, so nccl may not suit it");
  const Document document = load_document(arguments.experiment, {"job=null", "workload=null", "job.algorithms=nccl",
                                                                 "claims=null", "sweep=null", "search=null"});
  try {
    Scenario scenario(document);
    const JobShape shape = shape_on(scenario.experiment.fabric, run, nccl);
    if (const std::optional<std::string> caution = nccl.caution(shape, scenario.model())) console.note(*caution);
    const Calibration fit = calibrate_nccl(run.points, nccl, shape, scenario.model());
    const NcclFactors factors = fit.factors.value_or(NcclFactors());
    return {fit,
            {{"factor_latency", factors.latency}, {"factor_rail", factors.rail}, {"factor_ll", factors.ll}},
            nccl_block(*document.root->find("nccl")->value, factors)};
  } catch (const Error& error) {
    throw located(error, document);
  }
}

std::string as_table(const Calibration& fit, const Algorithm& algorithm, Count ranks, const Inferences& inferences,
                     const Style& style) {
  Table table({{"size"}, {"measured"}, {"fitted"}, {"residual"}});
  for (const Calibration::Point& point : fit.points) {
    const double residual = point.residual().value_or(0);
    table.add({format_size(point.measured.size),
               format_seconds(point.measured.seconds, 5),
               format_seconds(point.fitted, 5),
               {point.measured.size == 0 ? "not fitted" : format_percent(residual),
                std::fabs(residual) > 0.25 ? Ink::yellow : Ink::plain}});
  }
  return fmt::format("{} {} over {}\n{}\n{}\n{}", style(Ink::bold, algorithm.name), name_of(algorithm.collective),
                     counted(ranks, "rank"), bullets(inferences.phrases), table.render(style),
                     fit.warnings.empty() ? "" : bullets(fit.warnings) + "\n");
}

}  // namespace

Status calibrate_command(const Arguments& arguments) {
  Console console(arguments);
  RunWanted wanted{.number_option = "--run", .given_by = given_by};
  if (!arguments.collective.empty())
    wanted.collective = static_cast<Collective>(choice_of("--collective", "job.collective", arguments.collective));
  if (arguments.ranks != 0) wanted.ranks = arguments.ranks;
  if (arguments.run != 0) wanted.number = arguments.run;
  LineReader reader(arguments.input);
  BenchmarkRun run = choose_run(read_log(reader), wanted);
  settle_servers(arguments, run);
  const Inferences inferences = inferences_of(run);
  const Chosen chosen = algorithm_for(arguments, run);
  const Algorithm& algorithm = chosen.algorithm;
  const Count ranks = run.ranks.value_or(1);
  auto [fit, fields, block] = algorithm.is_nccl() ? fit_nccl(arguments, run, algorithm, console)
                                                  : fit_alpha_and_beta(arguments, run, algorithm, chosen.model);
  fit.warnings.insert(fit.warnings.begin(), run.warnings.begin(), run.warnings.end());

  const bool has_whole_servers = run.groups.value_or(1) == 1 && run.ranks_per_server != 1;
  if (run.tool == BenchmarkRun::Tool::nccl_tests && has_whole_servers &&
      algorithm.collective == Collective::all_reduce && algorithm.name == "ring") {
    console.note(
        "NCCL runs a ring on each port, so this beta is a whole server's; for one accelerator's, use --algorithm "
        "multi-ring");
  }
  if (arguments.format == "table") {
    console.print(as_table(fit, algorithm, ranks, inferences, Console::style()) + block);
    return Status::fine;
  }
  for (const std::string& warning : fit.warnings) console.note(warning);
  Record head{{column::collective, std::string(name_of(algorithm.collective))},
              {column::algorithm, algorithm.name},
              {column::ranks, ranks}};
  append(head, fields);
  std::vector<Record> rows;
  for (const Calibration::Point& point : fit.points) {
    Record& row = rows.emplace_back(arguments.format == "csv" ? head : Record());
    append(row, {{column::size, point.measured.size},
                 {column::measured, point.measured.seconds},
                 {"fitted_s", point.fitted},
                 {"residual", or_null(point.residual())}});
    if (arguments.format == "csv") append(row, inferences.fields);
  }
  append(head, inferences.fields);
  console.print(arguments.format == "csv" ? csv_table(rows) : calibration_as_json(head, rows, fit.warnings));
  return Status::fine;
}

}  // namespace fabricheck
