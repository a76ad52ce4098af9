#include "sim/analysis/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/instant.hpp"
#include "common/text.hpp"
#include "common/tolerances.hpp"
#include "sim/analysis/explain.hpp"
#include "topology/servers.hpp"

namespace fabricheck {
namespace {

std::vector<Crossover> find_crossovers(std::span<const Algorithm> algorithms, const JobShape& shape,
                                       const CostModel& model) {
  // The holder keeps its place unless another beats it by more than rounding.
  const auto best_at = [&](Bytes size, const Algorithm* holder) {
    for (const Algorithm& other : algorithms) {
      if (other.predict(shape, model, real(size)) <
          holder->predict(shape, model, real(size)) * (1 - tolerance::formula))
        holder = &other;
    }
    return holder;
  };

  // Of those that tie with no bytes to send, the one that is best with one.
  const Algorithm* holder = best_at(0, best_at(1, algorithms.data()));
  std::vector<Crossover> crossovers{{0, holder->name}};
  for (Bytes low = 0; low < max_bytes;) {
    Bytes high = std::min(max_bytes, low + low / 4 + 1);
    if (best_at(high, holder) != holder) {
      while (high - low > 1) {
        const Bytes middle = low + (high - low) / 2;
        (best_at(middle, holder) == holder ? low : high) = middle;
      }
      holder = best_at(high, holder);
      crossovers.push_back({high, holder->name});
    }
    low = high;
  }
  return crossovers;
}

std::vector<std::string> warnings_for(const std::vector<Prediction>& predictions, const JobContext& context,
                                      const FabricSpec& fabric, const Sizing& sizing) {
  const JobShape& shape = context.shape;
  const auto has = [&predictions](auto test) { return std::ranges::any_of(predictions, test, &Prediction::workload); };
  std::vector<std::string> reasons;
  if (fabric.scale_up && shape.max_ranks_per_domain > 1) {
    reasons.push_back(fmt::format(
        "transfers inside a {} take the scale-up links, but most formulas price every transfer at the network's "
        "alpha and beta",
        domain_noun(shape.servers > shape.domains)));
  }
  const double ports = fabric.line_rate().bytes_per_second;
  if (const double ratio = ports / sizing.sustained.bytes_per_second; ratio > 1 + large_gap && shape.domains > 1) {
    reasons.push_back(
        fmt::format("one beta of {} stands for all transfers, but only those between far ranks meet the "
                    "oversubscription of {:.3g}:1",
                    format_bytes_per_second(context.model.network.beta), ratio));
  }
  if (has([](const auto& workload) { return workload->basis() == Basis::longest_chain; }))
    reasons.emplace_back("a file has no formula, and its longest chain lets messages share a port at no cost");
  if (predictions.front().groups > 1U)
    reasons.emplace_back("the formulas are those of one group, with the network to itself");
  if (has(&Workload::is_nccl))
    reasons.emplace_back("nccl includes the latencies of real software, and the other formulas only alpha");
  if (shape.accelerators_per_port > 1 && shape.domains > 1)
    reasons.emplace_back(
        "beta assumes that all the ranks of a server use its shared ports at once, which few algorithms do");

  // The ranking speaks of every size, so the caveats are tried at a large one as well as at the job's. Each algorithm
  // keeps the last that is large.
  constexpr Bytes large_size = Bytes{1} << 30U;
  std::vector<Prediction> trials;
  for (const Prediction& own : predictions) {
    if (own.workload->basis() == Basis::catalogue &&
        (trials.empty() || trials.back().workload->name() != own.workload->name()))
      trials.push_back(own.workload->with_size(large_size)->predict(context));
  }
  trials.insert(trials.end(), predictions.begin(), predictions.end());
  std::map<std::string_view, std::string> caveats;
  for (const Prediction& prediction : trials) {
    const auto [least, most] = prediction.declared_gap();
    const double gap = most >= -least ? most : least;
    if (std::fabs(gap) <= large_gap * prediction.time) continue;
    caveats[prediction.workload->name()] =
        fmt::format("at {} the formula of {} is up to {} too {}: {}", format_size(prediction.workload->size()),
                    prediction.workload->name(), format_seconds(std::fabs(gap), 3), gap > 0 ? "low" : "high",
                    reasons_for(gap, prediction.caveats));
  }
  for (const auto& [name, reason] : caveats) reasons.push_back(reason);
  for (std::string& reason : reasons) reason.insert(0, "the ranking by formula is unreliable here: ");
  return reasons;
}

std::string sentence_on(const Fastest& first, const Fastest& last) {
  const std::vector<std::string>& names = first.by_replay;
  const bool formulas_agree = std::count(first.by_replay.begin(), first.by_replay.end(), first.by_formula) > 0;
  return fmt::format("by replay, {} {} fastest at {}{}", join(names, " and "), names.size() == 1 ? "is" : "are",
                     &first == &last
                         ? format_size(first.size)
                         : fmt::format("each size from {} to {}", format_size(first.size), format_size(last.size)),
                     formulas_agree ? "" : fmt::format("; the formulas would pick {}", first.by_formula));
}

}  // namespace

std::vector<std::string> Ranking::sentences() const {
  std::vector<std::string> all;
  if (!has_rivals) return all;
  for (const auto& [from, algorithm] : crossovers) {
    all.push_back(fmt::format("by formula, {} is best {}", algorithm,
                              crossovers.size() == 1 ? "at every size" : "from " + counted(from, "byte")));
  }
  all.insert(all.end(), warnings.begin(), warnings.end());
  if (!warnings.empty()) all.emplace_back("`fabricheck run` ranks the algorithms by replay");
  for (auto first = fastest.begin(), end = first; first != fastest.end(); first = end) {
    end = std::find_if(first, fastest.end(), [first](const Fastest& other) {
      return other.by_replay != first->by_replay || other.by_formula != first->by_formula;
    });
    all.push_back(sentence_on(*first, *(end - 1)));
  }
  return all;
}

Ranking rank_by_formula(const std::vector<Prediction>& predictions, const JobContext& context, const FabricSpec& fabric,
                        const Sizing& sizing) {
  std::set<std::string> names;
  std::vector<Algorithm> algorithms;
  for (const Prediction& own : predictions) {
    if (names.insert(own.workload->name()).second && own.workload->algorithm() != nullptr)
      algorithms.push_back(*own.workload->algorithm());
  }
  Ranking ranking{.has_rivals = names.size() > 1};
  if (algorithms.size() == names.size()) ranking.crossovers = find_crossovers(algorithms, context.shape, context.model);
  if (ranking.has_rivals) ranking.warnings = warnings_for(predictions, context, fabric, sizing);
  return ranking;
}

Ranking rank_by_replay(const std::vector<ResultRow>& rows) {
  constexpr double tie = 1 + tolerance::replay;
  std::map<Bytes, std::vector<const ResultRow*>> by_size;
  for (const ResultRow& row : rows) {
    std::vector<const ResultRow*>& rivals = by_size[row.workload().size()];  // a size may be listed twice
    if (rivals.empty() || rivals.back()->workload().name() != row.workload().name()) rivals.push_back(&row);
  }
  Ranking ranking;
  for (const auto& [size, rivals] : by_size) {
    ranking.has_rivals |= rivals.size() > 1;
    double simulated = never;
    double predicted = never;
    bool is_sound = true;
    for (const ResultRow* row : rivals) {
      simulated = std::min(simulated, row->simulated);
      predicted = std::min(predicted, row->prediction.time);
      is_sound &= row->verdict() != Verdict::mismatch;
    }
    if (!is_sound) continue;
    Fastest& fastest = ranking.fastest.emplace_back(Fastest{size});
    for (const ResultRow* row : rivals) {
      const bool wins = row->simulated <= simulated * tie;
      if (wins) fastest.by_replay.push_back(row->workload().name());
      if (row->prediction.time <= predicted * tie && (wins || fastest.by_formula.empty()))
        fastest.by_formula = row->workload().name();
    }
  }
  return ranking;
}

}  // namespace fabricheck
