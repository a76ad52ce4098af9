// Chooses among the runs of a log, and settles what the log left open by what the user gave.
#include <fmt/format.h>

#include <numeric>
#include <set>

#include "common/text.hpp"
#include "sim/measure/log.hpp"

namespace fabricheck {
namespace {

using Indices = std::vector<std::size_t>;

std::string either_of(const std::vector<Collective>& collectives) {
  std::vector<std::string> names;
  for (const Collective collective : collectives) names.emplace_back(name_of(collective));
  return names.size() == collective_names.size() ? "a collective" : join(names, " or ");
}

// The collectives that the run may be of, given what is wanted.
std::vector<Collective> possible(const BenchmarkRun& run, const RunWanted& wanted) {
  if (run.ranks && wanted.ranks && run.ranks != wanted.ranks) return {};
  std::vector<Collective> collectives = run.collectives;
  std::erase_if(collectives, [&](Collective collective) {
    return wanted.collective.value_or(collective) != collective ||
           (wanted.ranks && !run.bus_factor.holds(bus_factor(collective, *wanted.ranks)));
  });
  return collectives;
}

std::string describe(const BenchmarkRun& run, const RunWanted& wanted) {
  std::string text = either_of(run.collectives);
  if (text.empty()) text = run.title.empty() ? "a table" : in_quotes(run.title);
  if (!run.variant.empty()) text += " of " + in_quotes(run.variant);
  if (run.ranks) text += " over " + counted(*run.ranks, "rank");
  if (run.groups > 1U) text += " in each of " + counted(*run.groups, "group");
  text += " at " + run.place;
  if (!run.why_unusable.empty()) text += " (" + run.why_unusable + ")";
  if (!run.ranks && wanted.ranks && !run.collectives.empty() && possible(run, {.ranks = wanted.ranks}).empty())
    text += " (its bus bandwidth is not that of " + counted(*wanted.ranks, "rank") + ")";
  return text;
}

std::string list(const std::vector<BenchmarkRun>& runs, const Indices& indices, const RunWanted& wanted) {
  constexpr std::size_t max_listed = 12;
  std::vector<std::string> listed;
  for (const std::size_t i : indices) {
    if (listed.size() == max_listed) {
      listed.push_back(fmt::format("and {} more, up to run {}", indices.size() - max_listed,
                                   *std::max_element(indices.begin(), indices.end()) + 1));
      break;
    }
    listed.push_back((runs.size() == 1 ? "" : fmt::format("({}) ", i + 1)) + describe(runs[i], wanted));
  }
  return join(listed, "; ");
}

// Lists first the runs that come nearest to what is wanted.
Error none_fits(const std::vector<BenchmarkRun>& runs, const RunWanted& wanted) {
  Indices all(runs.size());
  std::iota(all.begin(), all.end(), 0);
  const auto nearness = [&](std::size_t i) {
    return std::tuple(wanted.number == i + 1, !possible(runs[i], wanted).empty(),
                      !possible(runs[i], {.collective = wanted.collective}).empty(), !runs[i].collectives.empty());
  };
  std::stable_sort(all.begin(), all.end(), [&](std::size_t a, std::size_t b) { return nearness(a) > nearness(b); });
  return bad_input(fmt::format("the log holds {}{}; but what is wanted is {}{}{}",
                               runs.size() == 1 ? "" : counted(runs.size(), "run") + ": ", list(runs, all, wanted),
                               wanted.collective ? name_of(*wanted.collective) : "a collective that fabricheck models",
                               wanted.ranks ? " over " + counted(*wanted.ranks, "rank") : "",
                               wanted.number ? fmt::format(" as run {}", *wanted.number) : ""));
}

// The one run that fits, or the medians of several that are cycles of one table.
BenchmarkRun pooled(const std::vector<BenchmarkRun>& runs, const Indices& fitting, const RunWanted& wanted) {
  BenchmarkRun run = runs[fitting[0]];
  if (fitting.size() == 1) return run;
  std::set<std::string> said(run.warnings.begin(), run.warnings.end());
  for (std::size_t i = 1; i < fitting.size(); ++i) {
    const BenchmarkRun& cycle = runs[fitting[i]];
    if (cycle.series != run.series || cycle.bus_factor.within(run.bus_factor).is_empty()) {
      throw bad_input(fmt::format("the log holds {}{}: {}. Choose one with {}", counted(runs.size(), "run"),
                                  fitting.size() == runs.size() ? "" : fmt::format(", of which {} fit", fitting.size()),
                                  list(runs, fitting, wanted), wanted.number_option));
    }
    run.points.insert(run.points.end(), cycle.points.begin(), cycle.points.end());
    for (const std::string& warning : cycle.warnings) {
      if (said.insert(warning).second) run.warnings.push_back(warning);
    }
  }
  run.points = medians(run.points);
  run.time_from += fmt::format(", the median of {} cycles", fitting.size());
  return run;
}

Collective settle_collective(BenchmarkRun& run, const RunWanted& wanted) {
  const std::vector<Collective> collectives = possible(run, wanted);
  if (wanted.collective) {
    if (run.collectives.size() > 1) run.collective_from = wanted.given_by;
  } else if (collectives.size() > 1) {
    throw bad_input("the log holds " + describe(run, wanted) + "; say which with --collective");
  }
  run.collectives = {collectives[0]};
  return collectives[0];
}

void make_sizes_whole(BenchmarkRun& run, Collective collective, Count ranks) {
  // MPI's benchmarks give what one rank sends to one other, except that they differ on reduce-scatter.
  if (collective != Collective::reduce_scatter)
    run.size_is_per_rank = run.tool != BenchmarkRun::Tool::nccl_tests &&
                           (collective == Collective::all_gather || collective == Collective::all_to_all);
  if (!run.size_is_per_rank) return;
  for (Measurement& point : run.points) {
    if (point.size > max_bytes / ranks)
      throw bad_input(run.place + ": a size times the ranks is past the limit of 2^53 bytes");
    point.size *= ranks;
  }
}

}  // namespace

BenchmarkRun choose_run(const std::vector<BenchmarkRun>& runs, const RunWanted& wanted) {
  Indices fitting;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (!possible(runs[i], wanted).empty() && wanted.number.value_or(i + 1) == i + 1) fitting.push_back(i);
  }
  if (fitting.empty()) throw none_fits(runs, wanted);
  // A broadcast or a reduce among other collectives is taken only if it is asked for.
  const auto is_rooted = [&](std::size_t i) { return has_root(possible(runs[i], wanted).front()); };
  if (!std::ranges::all_of(fitting, is_rooted)) std::erase_if(fitting, is_rooted);

  BenchmarkRun run = pooled(runs, fitting, wanted);
  const Collective collective = settle_collective(run, wanted);
  if (!run.ranks) {
    run.ranks = wanted.ranks;
    run.ranks_from = wanted.given_by;
  }
  if (!run.ranks) throw bad_input(run.place + ": the log does not tell how many ranks ran; give --ranks");
  if (run.tool == BenchmarkRun::Tool::nccl_tests && run.title.empty() && collective == Collective::all_reduce &&
      run.ranks == 2U && !wanted.collective) {
    throw bad_input(run.place +
                    ": the log has no title, and over 2 ranks sendrecv prints the same columns as all-reduce; "
                    "if it is of an all-reduce, give --collective all-reduce");
  }
  make_sizes_whole(run, collective, *run.ranks);
  return run;
}

}  // namespace fabricheck
