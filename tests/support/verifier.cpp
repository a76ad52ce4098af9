#include "tests/support/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace fabricheck {
namespace {

using Flaw = std::optional<std::string>;

// How many times each rank's contribution is in one chunk. 2 stands for any more than 1.
using Tally = std::vector<std::uint8_t>;
using Buffers = std::vector<std::vector<Tally>>;  // by rank and chunk

// A collective is a before and an after. No expectation means that the chunk may hold anything. A chunk belongs to the
// root if there is one, and otherwise to the rank of its number, modulo the ranks.
std::uint32_t owner(Collective collective, std::uint32_t ranks, std::uint32_t chunk) {
  return has_root(collective) ? 0 : chunk % ranks;
}

bool only_copies(Collective collective) { return !reduces(collective) && collective != Collective::all_to_all; }

Tally before(Collective collective, std::uint32_t ranks, std::uint32_t rank, std::uint32_t chunk) {
  Tally tally(ranks);
  tally[rank] = !only_copies(collective) || owner(collective, ranks, chunk) == rank ? 1 : 0;
  return tally;
}

std::optional<Tally> after(Collective collective, std::uint32_t ranks, std::uint32_t rank, std::uint32_t chunk) {
  const std::uint32_t own = owner(collective, ranks, chunk);
  if (only_copies(collective)) return before(collective, ranks, own, chunk);
  return collective == Collective::all_reduce || own == rank ? std::optional(Tally(ranks, 1)) : std::nullopt;
}

// Only a reduction makes several contributions as small as one.
bool suits(Collective collective, Action action, const Tally& carried) {
  if (collective == Collective::all_to_all)
    return action == Action::keep && std::count(carried.begin(), carried.end(), 1) <= 1;
  return action == Action::copy || (action == Action::reduce && reduces(collective));
}

// A step without its chunks' identities, in a fixed order.
auto pattern_of(const Schedule& schedule, std::uint32_t step) {
  std::vector<std::tuple<std::uint32_t, Rank, Rank, std::uint32_t, Action, bool>> pattern;
  schedule.for_each_send(step, [&pattern](std::uint32_t channel, Rank from, const Send& send) {
    pattern.emplace_back(channel, from, send.to, send.chunks.count, send.action, send.in_domain);
  });
  return pattern;
}

using Joins = std::vector<std::pair<std::uint32_t, Rank>>;  // a reduction in the switches, and a member

Joins joins_due(const Schedule& schedule, std::uint32_t step) {
  Joins joins;
  for (std::uint32_t number = 0; number < schedule.switch_reductions().size(); ++number) {
    const SwitchReduction& reduction = schedule.switch_reductions()[number];
    if (reduction.step != step) continue;
    for (const Rank member : reduction.members) joins.emplace_back(number, member);
  }
  std::ranges::sort(joins);
  return joins;
}

Flaw check_form(const Schedule& schedule, std::uint32_t step) {
  const Schedule::Dimensions& dimensions = schedule.dimensions();
  std::vector<Plan> plans(dimensions.ranks);
  Joins joined;
  for (std::uint32_t channel = 0; channel < dimensions.channels; ++channel) {
    std::vector<std::pair<Rank, Rank>> sent;
    std::vector<std::pair<Rank, Rank>> awaited;
    for (const Rank rank : IdRange<Rank>(0, dimensions.ranks)) {
      plans[index(rank)].clear();
      schedule.plan(channel, step, rank, plans[index(rank)]);
    }
    for (const Rank rank : IdRange<Rank>(0, dimensions.ranks)) {
      const Plan& plan = plans[index(rank)];
      if (plan.sends().size() > dimensions.max_sends)
        return fmt::format("rank {} has more sends than declared", index(rank));
      for (const Send& send : plan.sends()) {
        if (send.to == rank || index(send.to) >= dimensions.ranks ||
            (dimensions.chunks > 0 && send.chunks.first + send.chunks.count > dimensions.chunks)) {
          return fmt::format("rank {} sends to itself, or names a rank or chunk that does not exist", index(rank));
        }
        sent.emplace_back(rank, send.to);
      }
      for (const auto [from, position] : plan.receives()) {
        awaited.emplace_back(from, rank);
        if (position == none) continue;
        const std::span<const Send> theirs = plans.at(index(from)).sends();
        if (position >= theirs.size() || theirs[position].to != rank)
          return fmt::format("rank {} expects the wrong one of rank {}'s sends", index(rank), index(from));
      }
      if (plan.reduction() != none) joined.emplace_back(plan.reduction(), rank);
    }
    std::sort(sent.begin(), sent.end());
    std::sort(awaited.begin(), awaited.end());
    if (sent != awaited) return "the sends and the receives do not pair up";
  }
  std::ranges::sort(joined);
  if (joined != joins_due(schedule, step)) return "a reduction in the switches is not joined by just its members";
  const std::uint32_t repeats = schedule.repeats(step);
  if (repeats == 0 || step + repeats > dimensions.steps) return "it repeats past the last step";
  if (repeats > 1 &&
      (schedule.repeats(step + 1) < repeats - 1 || pattern_of(schedule, step) != pattern_of(schedule, step + 1))) {
    return "it does not repeat as declared";
  }
  return std::nullopt;
}

void add(Tally& held, const Tally& carried) {
  for (std::size_t rank = 0; rank < carried.size(); ++rank)
    held[rank] = static_cast<std::uint8_t>(std::min(2, held[rank] + carried[rank]));
}

// Every transfer of a step carries what its sender had when the step began.
Flaw play(Collective collective, const Schedule& schedule, std::uint32_t step, Buffers& buffers,
          std::vector<std::uint32_t>& channel_of_chunk) {
  std::vector<std::tuple<Tally*, Action, Tally>> deliveries;
  Flaw flaw;
  schedule.for_each_send(step, [&](std::uint32_t channel, Rank from, const Send& send) {
    for (std::uint32_t chunk = send.chunks.first; chunk < send.chunks.first + send.chunks.count; ++chunk) {
      // Channels keep no common time, so they must keep to their own chunks.
      if (channel_of_chunk[chunk] != none && channel_of_chunk[chunk] != channel) {
        flaw = fmt::format("two channels carry chunk {}", chunk);
      }
      if (!suits(collective, send.action, buffers[index(from)][chunk]))
        flaw = "a transfer's action does not suit the collective";
      channel_of_chunk[chunk] = channel;
      deliveries.emplace_back(&buffers[index(send.to)][chunk], send.action, buffers[index(from)][chunk]);
    }
  });
  for (const auto& [its_step, members, chunks, bytes] : schedule.switch_reductions()) {
    for (std::uint32_t chunk = chunks.first; its_step == step && chunk < chunks.first + chunks.count; ++chunk) {
      Tally sum(buffers.size());
      for (const Rank member : members) add(sum, buffers[index(member)][chunk]);
      for (const Rank member : members) deliveries.emplace_back(&buffers[index(member)][chunk], Action::copy, sum);
    }
  }
  std::map<const Tally*, bool> is_copied;
  for (const auto& [held, action, carried] : deliveries) {
    const auto [earlier, is_first] = is_copied.emplace(held, action == Action::copy);
    if (!is_first && (earlier->second || action == Action::copy))
      flaw = "a copy races with another transfer to the same chunk";
    if (action == Action::copy) std::ranges::fill(*held, 0);
    add(*held, carried);
  }
  return flaw;
}

Flaw check_result(Collective collective, const Buffers& buffers) {
  const std::uint32_t ranks = narrow(buffers.size());
  for (std::uint32_t rank = 0; rank < ranks; ++rank) {
    for (std::uint32_t chunk = 0; chunk < buffers[rank].size(); ++chunk) {
      const Tally& held = buffers[rank][chunk];
      const Tally wanted = after(collective, ranks, rank, chunk).value_or(held);
      const auto [is, should] = std::mismatch(held.begin(), held.end(), wanted.begin());
      if (is == held.end()) continue;
      return fmt::format("chunk {} of rank {} {} the contribution of rank {}{}", chunk, rank,
                         *is < *should ? "lacks" : "has", is - held.begin(), *is < *should ? "" : " too often");
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> verify(Collective collective, const Schedule& schedule) {
  const Schedule::Dimensions& dimensions = schedule.dimensions();
  if (collective != Collective::all_reduce && !has_root(collective) && dimensions.chunks % dimensions.ranks != 0)
    return "each rank must have equally many chunks";
  Buffers buffers(dimensions.ranks);
  for (std::uint32_t rank = 0; rank < dimensions.ranks; ++rank) {
    for (std::uint32_t chunk = 0; chunk < dimensions.chunks; ++chunk) {
      buffers[rank].push_back(before(collective, dimensions.ranks, rank, chunk));
    }
  }
  std::vector<std::uint32_t> channel_of_chunk(dimensions.chunks, none);
  for (std::uint32_t step = 0; step < dimensions.steps; ++step) {
    Flaw flaw = check_form(schedule, step);
    if (!flaw && dimensions.chunks > 0) flaw = play(collective, schedule, step, buffers, channel_of_chunk);
    if (flaw) return fmt::format("step {}: {}", step, *flaw);
  }
  return check_result(collective, buffers);
}

}  // namespace fabricheck
