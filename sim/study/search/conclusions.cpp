#include "sim/study/search/conclusions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/config/axes.hpp"
#include "common/text.hpp"
#include "common/tolerances.hpp"
#include "sim/analysis/row.hpp"

namespace fabricheck {
namespace {

// A design is on the front if no other is at least as good in both objective and time, and better in one.
void mark_front(SearchResult& result) {
  std::vector<Design*> timed;
  for (Design& design : result.designs) {
    design.is_on_front = false;
    if (design.objective && design.time) timed.push_back(&design);
  }
  std::ranges::stable_sort(timed, {}, [](const Design* design) { return std::pair(design->objective, design->time); });
  const Design* last = nullptr;
  for (Design* design : timed) {
    const double gain = last == nullptr ? 1 : last->time.value_or(0) - design->time.value_or(0);
    const double rounding = tolerance::replay * design->time.value_or(0);
    if (last == nullptr || gain > rounding) last = design;
    design->is_on_front = design->objective == last->objective && gain >= -rounding;
  }
}

void note_differences(SearchResult& result) {
  const auto differ = [&result](std::optional<Count> Design::*figure, std::string_view what, std::string_view advice) {
    std::set<Count> values;
    for (const Design& design : result.designs) {
      if (design.outcome != Outcome::unbuildable) values.insert((design.*figure).value_or(0));
    }
    if (values.size() < 2) return false;
    result.findings.push_back(fmt::format("the designs differ in their number of {}, from {} to {}, so {}", what,
                                          format_count(*values.begin()), format_count(*values.rbegin()), advice));
    return true;
  };
  if (!differ(&Design::accelerators, "accelerators", "they are not like for like"))
    differ(&Design::ranks, "ranks", "their times are of different jobs");
}

bool is_unjudged(const Design& design) {
  return design.outcome != Outcome::unbuildable && !design.why_unjudged.empty();
}

void note_undecided(SearchResult& result) {
  const auto first = std::ranges::find_if(result.designs, is_unjudged);
  if (first == result.designs.end()) return;
  result.status = Status::unfinished;
  result.findings.push_back(
      fmt::format("the search is not conclusive: {} could not be judged. The first is {}: {}",
                  counted(static_cast<Count>(std::ranges::count_if(result.designs, is_unjudged)), "design"),
                  describe_point(first->label), first->why_unjudged));
}

void require_one_accepted(const std::vector<Design>& designs) {
  const auto is_accepted = [](const Design& one) { return one.outcome != Outcome::unbuildable && !one.was_refused; };
  const auto refused = std::ranges::find_if(designs, &Design::was_refused);
  if (refused != designs.end() && std::ranges::none_of(designs, is_accepted))
    throw bad_input(
        fmt::format("no design can be replayed; at {}: {}", describe_point(refused->label), refused->reason));
}

}  // namespace

void draw_conclusions(SearchResult& result, bool were_all_replayed) {
  const std::vector<Design>& designs = result.designs;
  require_one_accepted(designs);
  for (std::size_t i = 0; i < designs.size(); ++i) {
    if (designs[i].objective && designs[i].outcome != Outcome::unbuildable) result.ranking.push_back(i);
  }
  std::ranges::stable_sort(result.ranking, {}, [&designs](std::size_t i) { return designs[i].objective; });
  const auto best =
      std::ranges::find(result.ranking, Outcome::passes, [&designs](std::size_t i) { return designs[i].outcome; });
  if (best != result.ranking.end()) result.best = *best;
  result.status = result.best ? Status::fine : Status::check_failed;
  if (were_all_replayed) mark_front(result);

  note_differences(result);
  if (const double tolerance = std::ranges::max(designs, {}, &Design::rate_tolerance).rate_tolerance; tolerance > 0)
    result.findings.push_back("some or all of the times are " + approximate_by(tolerance));
  if (result.best && !designs[*result.best].remarks.empty())
    result.findings.push_back("in the best design, " + designs[*result.best].remarks);
  note_undecided(result);
}

}  // namespace fabricheck
