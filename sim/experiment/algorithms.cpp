// The keys of the user's constants and algorithms.
#include <fmt/format.h>

#include <set>

#include "collectives/formulas/formulas.hpp"
#include "common/text.hpp"
#include "sim/experiment/sections.hpp"

namespace fabricheck {
namespace {

// In seconds, bytes, bytes per second or watts.
double parse_constant(std::string_view text) {
  const bool is_negative = (text = trim(text)).starts_with('-');
  if (is_negative) text.remove_prefix(1);
  using Parse = double (*)(std::string_view);
  constexpr std::array<Parse, 5> parsers{parse_fraction,
                                         [](std::string_view own) { return parse_duration(own).seconds; },
                                         [](std::string_view own) { return real(parse_size(own)); },
                                         [](std::string_view own) { return parse_bandwidth(own).bytes_per_second; },
                                         [](std::string_view own) { return parse_power(own).watts; }};
  std::set<double> values;
  for (const Parse parse : parsers) {
    try {
      values.insert(parse(text));
    } catch (const Error&) {
      continue;  // it is not of this kind
    }
  }
  if (values.empty()) require_decimal_point(text);
  if (values.empty())
    throw bad_input(in_quotes(text) + " is no number, time, size, speed or power, such as 3, 1us, 4KiB or 50GB/s");
  const bool ends_in_prefix = std::string_view("kmgtp").find(lower(text).back()) != std::string_view::npos;
  if (values.size() > 1 || ends_in_prefix)
    throw bad_input(in_quotes(text) + " is ambiguous; write the whole unit, as in 1GB, 1GiB, 1Gbps or 1ms");
  return is_negative ? -*values.begin() : *values.begin();
}

template <class Spec, class Member>
typename KeyOf<Spec>::Read into_formula(Member Spec::*member) {
  return [member](KeyReader& keys, const std::string& path, Spec& spec) {
    if (const std::optional<std::string> text = keys.text(path)) spec.*member = Formula{*text, path};
  };
}

const KeyTable<PhaseFormulas>& phase_keys() {
  using Row = KeyOf<PhaseFormulas>;
  const auto read_peers = [](KeyReader& keys, const std::string& path, PhaseFormulas& phase) {
    for (const std::string& item : keys.items(path)) phase.to.push_back({keys.text(item).value_or(""), item});
  };
  // clang-format off
  static const KeyTable<PhaseFormulas> table{"Each phase of an algorithm", {
    Row("algorithms.*.phases.steps", KeyType::text, "A formula for the number of steps", into_formula(&PhaseFormulas::steps)).required(),
    Row("algorithms.*.phases.to", KeyType::text, "Formulas for the peers of rank `r` in step `s`; a negative one is none", read_peers).list().required(),
    Row("algorithms.*.phases.bytes", KeyType::text, "A formula for the size of each transfer, which is rounded up", into_formula(&PhaseFormulas::bytes)).required(),
    Row("algorithms.*.phases.reduce", takes::flag, &PhaseFormulas::reduces, "Whether the receiver reduces, which costs γ").by_default("false")}};
  // clang-format on
  return table;
}

struct AlgorithmKeys : AlgorithmFormulas {
  std::optional<std::string> file{};
  std::optional<Count> slices{};
};

void read_phases(KeyReader& keys, const std::string& path, AlgorithmKeys& algorithm) {
  for (const std::string& item : keys.items(path)) {
    PhaseFormulas& phase = algorithm.phases.emplace_back(PhaseFormulas{!keys.is_map(item)});
    if (!phase.is_reverse) {
      phase_keys().read(keys, phase, item);
    } else if (keys.choice(item) && algorithm.phases.size() == 1) {
      keys.fail(item, "the first phase has none before it to reverse");
    }
  }
  if (algorithm.phases.empty() && keys.has(path)) keys.fail(path, "this list is empty");
}

const KeyTable<AlgorithmKeys>& algorithm_keys() {
  using Row = KeyOf<AlgorithmKeys>;
  using Formulas = AlgorithmFormulas;
  const auto has_file = [](const AlgorithmKeys& own, const KeyReader& keys) { return keys.has(own.key + ".file"); };
  const auto has_formulas = std::not_fn(has_file);
  const auto has_collective = [](const AlgorithmKeys& own, const KeyReader& keys) {
    return !keys.has(own.key + ".file") || keys.has(own.key + ".collective");
  };
  constexpr std::string_view formulas = "algorithms without a file";
  // clang-format off
  static const KeyTable<AlgorithmKeys> table{"Your own algorithms", {
    Row("constants.*", KeyType::text, "A number, time, size, speed or power, which formulas get in seconds, bytes and watts"),
    Row("algorithms.*", KeyType::section, "One algorithm, under a name of your choice"),
    Row("algorithms.*.file", takes::file, &AlgorithmKeys::file, "An algorithm in MSCCL's XML, in place of formulas").see("algorithms.md#msccl-files"),
    Row("algorithms.*.slices", takes::count, &AlgorithmKeys::slices, "Each block runs this many times, on that part of each chunk")
        .otherwise("the fastest of 1, 4, 16 and 64 at each size").at_most(65'536).only_for("algorithms with a file", has_file),
    Row("algorithms.*.collective", collective_names, &Formulas::collective, "What it computes").by_default("all-reduce")
        .otherwise("a file's own").only_for("", has_collective),
    Row("algorithms.*.requires", KeyType::text, "A formula that must hold, such as `p == 2^lg`", into_formula(&Formulas::requirement))
        .otherwise("none").only_for(formulas, has_formulas),
    Row("algorithms.*.predicts", KeyType::text, "Your formula for its time", into_formula(&Formulas::predicts)).required().only_for(formulas, has_formulas),
    Row("algorithms.*.phases", KeyType::section, "Each is a map, or `reverse` for the phase before, backwards and without reducing", read_phases)
        .one_of({"reverse"}).list().required().only_for(formulas, has_formulas)}};
  // clang-format on
  return table;
}

}  // namespace

std::vector<KeySection> algorithm_sections() { return {algorithm_keys().section(), phase_keys().section()}; }

Record read_constants(KeyReader& keys) {
  Record constants;
  for (const std::string& item : keys.named_items("constants")) {
    const std::string name = item.substr(item.find('.') + 1);
    try {
      const std::optional<std::string> text = keys.text(item);
      if (!can_name_variable(name))
        throw bad_input("a constant's name is letters, digits and _, and not that of a function");
      if (text) constants.push_back({name, parse_constant(*text)});
    } catch (const Error& error) {
      keys.fail(item, error.what());
    }
  }
  return constants;
}

std::vector<OwnAlgorithm> read_own_algorithms(KeyReader& keys) {
  std::vector<OwnAlgorithm> algorithms;
  for (const std::string& item : keys.named_items("algorithms")) {
    AlgorithmKeys own{{item.substr(item.find('.') + 1), item}};
    if (std::ranges::count(find_key("job.algorithms")->choices, bare_name(own.name), bare_name) > 0)
      keys.fail(item, "a built-in algorithm has this name; choose another, such as my-" + printable(own.name));
    if (printable(own.name) != own.name) keys.fail(item, "a name must be printable");
    keys.add_name(own.name);
    algorithm_keys().read(keys, own, item);
    if (!keys.has(item + ".file")) {
      algorithms.push_back({algorithm_of(own)});
      continue;
    }
    algorithms.push_back({{.collective = own.collective, .name = own.name, .origin = Origin::file},
                          own.file.value_or(""),
                          keys.has(item + ".collective"),
                          own.slices});
  }
  return algorithms;
}

}  // namespace fabricheck
