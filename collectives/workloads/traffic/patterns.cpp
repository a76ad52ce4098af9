// Whom each rank sends to. The patterns are those of Dally and Towles, Principles and Practices of Interconnection
// Networks, section 3.2.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "collectives/formulas/coordinates.hpp"
#include "collectives/workloads/traffic/spec.hpp"
#include "common/random.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

// A rank whose partner is itself sends nothing.
template <class PartnerOf>
Traffic with_one_partner(std::uint32_t ranks, PartnerOf partner_of) {
  Traffic traffic;
  for (std::uint32_t rank = 0; rank < ranks; ++rank)
    traffic.senders.push_back({rank, traffic.pool.emplace_back(narrow(partner_of(rank))) == rank ? 0U : 1U});
  return traffic;
}

Traffic to_everyone(std::uint32_t ranks) {
  Traffic traffic;
  for (std::uint32_t i = 0; i < 2 * ranks; ++i) traffic.pool.push_back(i % ranks);
  for (std::uint32_t rank = 0; rank < ranks; ++rank) traffic.senders.push_back({rank + 1, ranks - 1, ranks});
  return traffic;
}

// Only the groups that hold ranks count.
Traffic to_other_group(const std::vector<std::uint32_t>& group_of_rank, Count by) {
  if (group_of_rank.empty())
    throw bad_fit("workload.traffic.pattern",
                  "group-shift needs the groups of a fabric of the kind dragonfly; write shift");
  std::map<std::uint32_t, std::vector<std::uint32_t>> by_group;
  for (std::uint32_t rank = 0; rank < group_of_rank.size(); ++rank) by_group[group_of_rank[rank]].push_back(rank);
  Traffic traffic{std::vector<Traffic::Sender>(group_of_rank.size())};
  std::vector<Traffic::Sender> runs;
  for (const auto& [group, ranks] : by_group) {
    runs.push_back({narrow(traffic.pool.size()), narrow(ranks.size()), narrow(ranks.size())});
    traffic.pool.insert(traffic.pool.end(), ranks.begin(), ranks.end());
  }
  for (std::size_t group = 0; group < runs.size() && by % runs.size() != 0; ++group) {
    for (std::uint32_t i = 0; i < runs[group].count; ++i)
      traffic.senders[traffic.pool[runs[group].first + i]] = runs[(group + by) % runs.size()];
  }
  return traffic;
}

Traffic by_formula(const Formula& formula, const JobContext& context) {
  const Count ranks = context.shape.ranks;
  Record variables = side_variables(context.shape.sides);
  variables.push_back({"p", ranks});
  if (context.model.variables) append(variables, *context.model.variables);
  RankArguments of_rank(context.shape.sides);
  CompiledFormula compiled(formula, variables, of_rank.all());
  return with_one_partner(narrow(ranks), [&](std::uint32_t rank) {
    of_rank.move_to(rank);
    const double partner = snapped(compiled());
    if (std::isfinite(partner) && partner == std::floor(partner) && partner < real(ranks))
      return partner < 0 ? rank : narrow(partner);
    throw bad_key(formula.key, fmt::format("for rank {}, {} is {}, which is no rank; they run from 0 to {}", rank,
                                           in_quotes(formula.text),
                                           std::isnan(partner) ? "undefined" : fmt::format("{}", partner), ranks - 1));
  });
}

Traffic tornado(const JobShape& shape) {
  const Grid grid(shape.sides.empty() ? std::vector{shape.ranks} : shape.sides);
  return with_one_partner(narrow(shape.ranks), [&grid](std::uint32_t rank) {
    for (std::size_t i = 0; i < grid.dimensions(); ++i) rank = grid.moved(rank, i, ceil_div(grid.side(i), 2) - 1);
    return rank;
  });
}

Traffic one_cycle(std::uint32_t ranks, std::uint64_t seed) {
  const std::vector<std::uint32_t> order = Random(seed).sample(ranks, ranks);
  std::vector<std::uint32_t> successors(ranks);
  for (std::uint32_t i = 0; i < ranks; ++i) successors[order[i]] = order[(i + 1) % ranks];
  return with_one_partner(ranks, [&successors](std::uint32_t rank) { return successors[rank]; });
}

}  // namespace

Traffic partners_of(const TrafficSpec& spec, const JobContext& context, const TrafficPlace& place) {
  const std::uint32_t p = narrow(context.shape.ranks);
  const std::uint32_t root = narrow(std::lround(std::sqrt(p)));
  const auto require = [p](bool holds, const std::string& what) {
    if (!holds)
      throw bad_fit("workload.traffic.pattern",
                    fmt::format("this needs {} of ranks, and there are {}", what, format_count(p)));
  };
  if (spec.to) return by_formula(*spec.to, context);
  switch (spec.pattern.value_or(Pattern::uniform)) {
    case Pattern::permutation:
      return one_cycle(p, place.seed);
    case Pattern::shift:
      return with_one_partner(p, [&](std::uint32_t r) { return (r + spec.by) % p; });
    case Pattern::tornado:
      return tornado(context.shape);
    case Pattern::transpose:
      require(root * root == p, "a square number");
      return with_one_partner(p, [root](std::uint32_t r) { return r % root * root + r / root; });
    case Pattern::bit_complement:
      return with_one_partner(p, [p](std::uint32_t r) { return p - 1 - r; });
    case Pattern::bit_reverse:
      require(std::has_single_bit(p), "a power of two");
      return with_one_partner(p, [p](std::uint32_t r) { return Count{reverse_bits(r)} >> (32 - ceil_log2(p)); });
    case Pattern::incast:
      return with_one_partner(p, [](std::uint32_t) { return 0U; });
    case Pattern::group_shift:
      return to_other_group(place.group_of_rank, spec.by);
    case Pattern::uniform:
      break;
  }
  return to_everyone(p);
}

}  // namespace fabricheck
