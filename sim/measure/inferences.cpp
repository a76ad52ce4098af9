#include "sim/measure/inferences.hpp"

#include <fmt/format.h>

#include <array>

#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr std::array<std::string_view, 3> tool_names{"nccl-tests", "OSU", "Intel MPI Benchmarks"};

std::string servers_of(const BenchmarkRun& run) {
  return fmt::format(
      "{} {}", run.servers == 1U ? "one server" : counted(run.servers.value_or(0), "server"),
      run.ranks_per_server ? "of " + counted(*run.ranks_per_server, "rank") : "with unequal numbers of ranks");
}

}  // namespace

Inferences inferences_of(const BenchmarkRun& run) {
  const std::string tool(tool_names.at(static_cast<std::size_t>(run.tool)));
  const Count ranks = run.ranks.value_or(0);
  const std::string groups =
      run.groups > 1U ? fmt::format(" in each of {} that ran at once", counted(*run.groups, "group")) : "";
  const std::string size = run.size_is_per_rank ? "one rank's share in the log, so multiplied by " + format_count(ranks)
                                                : "the whole buffer";
  return {{fmt::format("collective: {}{}, from {}", name_of(run.collectives.at(0)),
                       run.variant.empty() ? "" : " of " + in_quotes(run.variant), run.collective_from),
           fmt::format("ranks: {}{}, from {}", format_count(ranks), groups, run.ranks_from),
           "servers: " + (run.servers ? servers_of(run) + ", from " + run.servers_from : "not in the log"),
           (run.has_transmit_size ? "size: Transmit Size, taken as " : "size: ") + size,
           fmt::format("time: {} ({})", run.time_from, tool)},
          {{"tool", tool},
           {"groups", or_null(run.groups)},
           {"servers", or_null(run.servers)},
           {"ranks_per_server", or_null(run.ranks_per_server)},
           {"size_in_log", std::string(run.size_is_per_rank ? "per rank" : "whole buffer")},
           {"collective_from", run.collective_from},
           {"ranks_from", run.ranks_from},
           {"servers_from", run.servers ? Value(run.servers_from) : Value()},
           {"time_from", run.time_from}}};
}

}  // namespace fabricheck
