// One libFuzzer program for all the parsers; FUZZ_TARGET names which. Any input may be refused with an Error. Anything
// else that goes wrong is a fault, and so is an answer that breaks the property that each target checks.
#include <cstdlib>
#include <map>

#include "collectives/formulas/formula_schedule.hpp"
#include "collectives/workloads/chakra/chakra.hpp"
#include "collectives/workloads/goal/goal.hpp"
#include "collectives/workloads/msccl/msccl.hpp"
#include "collectives/workloads/traffic/spec.hpp"
#include "common/digest.hpp"
#include "common/host_list.hpp"
#include "common/text.hpp"
#include "sim/measure/calibration.hpp"
#include "sim/network/ideal/longest_chain.hpp"
#include "sim/study/sweep/journal.hpp"
#include "tests/support/verifier.hpp"
#include "topology/audit/audit.hpp"
#include "topology/census.hpp"
#include "topology/families/clos/clos.hpp"
#include "topology/families/graph/graph_file.hpp"
#include "topology/families/imported/imported_fabric.hpp"
#include "topology/family.hpp"
#include "topology/forwarding_tables.hpp"
#include "topology/routing/router.hpp"

namespace fabricheck {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

template <class Work>
void unless_refused(Work work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

void fuzz_quantities(const std::string& text) {
  unless_refused([&] { require(parse_size(format_size(parse_size(text))) == parse_size(text)); });
  unless_refused([&] { require(parse_count(text) <= INT64_MAX); });
  unless_refused([&] { require(parse_duration(text).seconds >= 0); });
  unless_refused([&] { require(parse_bandwidth(text).bytes_per_second >= 1); });
  unless_refused([&] { require(parse_power(text).watts >= 0); });
  unless_refused([&] { require(parse_ratio(text) > 0); });
  unless_refused([&] { require(parse_fraction(text) >= 0); });
}

void fuzz_host_lists(const std::string& text) {
  const std::vector<std::string> hosts = expand_host_list(text, 1000);
  require(hosts.size() <= 1000 && expand_host_list(compress_host_list(hosts), 1000) == hosts);
}

void fuzz_logs(const std::string& text) {
  LineReader reader("log", text);
  const BenchmarkRun run = choose_run(read_log(reader), {.ranks = 16, .number = 1});
  require(calibrate(run.points, algorithm_catalogue().front(), {.ranks = 16, .domains = 16}).alpha >= 0);
}

void fuzz_dumps(const std::string& text) {
  LineReader reader("dump", text);
  FabricSpec spec{
      .family = imported_family(), .parameters = ImportedSpec(), .link_speed = from_gbps(400), .default_switch = {64}};
  load_imported(spec, reader, [](const std::string& key) { return key == "fabric.link_speed.endpoint"; });
  const Fabric fabric = build_fabric(spec);
  require(take_census(fabric)[Tier::endpoint] == size_fabric(spec).formula[Role::endpoint]);
  spec.family->survey(fabric);
  LineReader again("dump", text);
  require(read_imported_fabric(again, {"*[02468]"}).first_endpoints.back() <= fabric.endpoints().size());
}

// What loads must be routed from end to end.
void fuzz_graphs(const std::string& text) {
  for (const GraphSpec& keys : {GraphSpec(), GraphSpec{.endpoints_per_switch = 1}, GraphSpec{.hosts_forward = true}}) {
    FabricSpec spec{.family = graph_family(), .parameters = keys};
    LineReader reader("graph", text);
    bool is_loaded = false;
    unless_refused([&] {
      load_graph(spec, reader, [](const std::string&) { return false; });
      is_loaded = true;
    });
    if (!is_loaded) continue;
    const Network network(spec, build_fabric(spec));
    const AcceleratorId last{network.fabric.servers().accelerator_count() - 1};
    require(audit_graph(network.fabric).all_pairs_joined);
    unless_refused([&] { require(Router(network, {"valiant"}).route(AcceleratorId{0}, last, 0).rate_bound > 0); });
  }
}

void fuzz_traffic(const std::string& text) {
  unless_refused([&] {
    LineReader reader("sizes", text);
    const SizeDistribution sizes = read_size_distribution(reader);
    require(sizes.at(1e-9) <= sizes.at(0.5) && sizes.at(0.5) <= sizes.at(1) &&
            sizes.mean() <= real(sizes.at(1)) * 1.001);
  });
  LineReader reader("messages", text);
  const Traffic traffic = listed_traffic(read_message_file(reader, Duration{1e-6}), 16, {});
  traffic.for_each_pair([](std::uint32_t from, std::uint32_t to) { require(from != to && to < 16); });
}

void fuzz_tables(const std::string& text) {
  static const Fabric fabric = build_fabric({.family = clos_family(),
                                             .parameters = TreeSpec{.servers = 8},
                                             .link_speed = from_gbps(400),
                                             .default_switch = {4}});
  LineReader reader("tables", text);
  for (const auto& table : read_forwarding_tables(reader, fabric).ports) require(table.empty() || table.size() == 8);
}

// A fuzzer cannot guess a checksum, so the right one is put in front of its bytes too.
void fuzz_records(const std::string& text) {
  for (const std::string& line : {text, R"({"sum":")" + Digest().add("id").add(text).hex() + text}) {
    if (peek_record(line, "id")) decode_record(line);
  }
}

void fuzz_goal(const std::string& text) {
  LineReader reader("goal", text);
  std::vector<std::string> notes;
  require(longest_chain(read_goal(reader, notes), {1e-6, 1e9}) >= 0);
}

// What is proved must run.
void fuzz_msccl(const std::string& text) {
  LineReader reader("xml", text);
  const auto file = std::make_shared<const MscclFile>(read_msccl(reader));
  verify_msccl(*file);
  bool has_run = false;
  unless_refused([&] { has_run = longest_chain(msccl_program(file, 3, 1000, 1e-9), {1e-6, 1e9}) >= 0; });
  require(has_run);
}

// Both ranks have the same file.
void fuzz_chakra(const std::string& text) {
  AlgorithmsByCollective algorithms;
  for (const auto& [collective, name] : collective_names) algorithms.at(index(collective)).collective = collective;
  std::vector<std::string> notes;
  const Program program = read_chakra(
      {"a", "b"}, [&text](std::uint32_t) { return text; }, {1e12, 2, {{"1", {Rank{1}, Rank{0}}}}}, algorithms, notes);
  require(longest_chain(program, {1e-6, 1e9}, [](std::uint32_t, std::uint32_t) { return 1e-3; }) >= 0);
}

// The lines are the steps, the peer and the bytes of a phase.
void fuzz_formulas(const std::string& text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.size() != 3) return;
  const auto formula = [&lines](std::size_t line) { return Formula{std::string(lines[line]), "key"}; };
  const Record variables{{"p", 4.0}, {"m", 64.0}};
  if (formula(0).evaluate(variables) > 16) return;
  const auto schedule =
      FormulaSchedules({.phases = {{false, formula(0), {formula(1)}, formula(2)}, {true}}}).make(4, variables);
  require(!verify(Collective::all_reduce, *schedule));
  find_flaw(Collective::all_reduce, *schedule, 64, true);
}

}  // namespace
}  // namespace fabricheck

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fabricheck;
  static const std::map<std::string, void (*)(const std::string&)> targets{{"quantities", fuzz_quantities},
                                                                           {"host_lists", fuzz_host_lists},
                                                                           {"logs", fuzz_logs},
                                                                           {"dumps", fuzz_dumps},
                                                                           {"tables", fuzz_tables},
                                                                           {"records", fuzz_records},
                                                                           {"goal", fuzz_goal},
                                                                           {"msccl", fuzz_msccl},
                                                                           {"formulas", fuzz_formulas},
                                                                           {"chakra", fuzz_chakra},
                                                                           {"graphs", fuzz_graphs},
                                                                           {"traffic", fuzz_traffic}};
  static const char* const name = std::getenv("FUZZ_TARGET");
  static const auto target = targets.at(name != nullptr ? name : "quantities");
  unless_refused([&] { target(std::string(data, data + size)); });
  return 0;
}
