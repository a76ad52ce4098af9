// What a search found out about each design, before it is written in any format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/names.hpp"
#include "common/record.hpp"

namespace fabricheck {

enum class Outcome { passes, fails, unbuildable, not_replayed };
inline constexpr auto outcome_names = std::to_array<Named<Outcome>>({{Outcome::passes, "passes"},
                                                                     {Outcome::fails, "fails"},
                                                                     {Outcome::unbuildable, "unbuildable"},
                                                                     {Outcome::not_replayed, "not replayed"}});
constexpr std::string_view name_of(Outcome value) { return name_in(outcome_names, value); }

// A point of the sweep, with its seeds pooled.
struct Design {
  Record label{};  // its first point, and its axes
  Outcome outcome = Outcome::not_replayed;
  std::optional<double> objective{};
  std::optional<Count> accelerators{}, ranks{};
  std::string reason{};  // why it does not pass

  // Once all its seeds are replayed: its best algorithm, and that one's longest time over the sizes and seeds.
  std::optional<std::string> algorithm{};
  std::optional<double> time{};
  std::optional<bool> is_on_front{};  // known if every design was replayed

  std::string why_unjudged{};  // a replay that it needs was refused, cut short or a mismatch
  bool was_refused = false;    // as a whole
  std::string remarks{};       // the cautions and failed claims of its replays
  double rate_tolerance = 0;
};

struct SearchResult {
  std::string name, objective;
  std::vector<std::string> constraints;
  std::vector<Design> designs;       // in the order of their points
  std::vector<std::size_t> ranking;  // of those that have an objective, least first
  std::optional<std::size_t> best;
  std::vector<std::string> findings;
  Status status = Status::fine;
};

// The design's point and axes, and then what the search found.
Record design_record(const Design& design);

}  // namespace fabricheck
