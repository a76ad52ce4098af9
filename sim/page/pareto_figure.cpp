#include <fmt/format.h>

#include <algorithm>

#include "common/config/axes.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "sim/page/column_axis.hpp"
#include "sim/page/figures.hpp"
#include "sim/page/plot.hpp"
#include "sim/study/search/result.hpp"

namespace fabricheck::page {
namespace {

struct DrawnDesign {
  double time, objective;
  bool passes, is_on_front, is_best;
  std::string name, label;
};

// Its point's number, after the name of its variant if it has one.
std::string name_of_design(const Record& label) {
  const auto variant = std::ranges::find_if(
      label, [](const Field& field) { return field.name != "point" && find_key(field.name) == nullptr; });
  return variant == label.end()
             ? text_in(label, "point")
             : fmt::format("{} ({})", shortened(plain_text(variant->value), 16), text_in(label, "point"));
}

std::vector<DrawnDesign> timed_designs(const std::vector<Record>& designs, const Record& best) {
  std::vector<DrawnDesign> timed;
  for (const Record& design : designs) {
    const std::optional<double> time = number_in(design, column::simulated);
    const std::optional<double> objective = number_in(design, "objective");
    if (!time || !objective || *time <= 0) continue;
    const Record label(design.begin(), std::ranges::find(design, "objective", &Field::name));
    timed.push_back({*time, *objective, text_in(design, "outcome") == name_of(Outcome::passes),
                     value_of(design, "on_front") == Value(true), value_of(design, "point") == value_of(best, "point"),
                     name_of_design(label), describe_point(label)});
  }
  std::ranges::stable_sort(timed, {}, &DrawnDesign::time);
  return timed;
}

// A staircase, since nothing is known between two designs. Each step has its design's name where there is room.
void draw_front(Plot& plot, const std::vector<DrawnDesign>& designs) {
  std::vector<Point> steps;
  std::optional<Point> labelled;
  plot.begin_group("front");
  for (const DrawnDesign& design : designs) {
    if (!design.is_on_front) continue;
    const Point at = plot.at(design.time, design.objective);
    if (!steps.empty()) steps.push_back({at.x, steps.back().y});
    steps.push_back(at);
    if (labelled && at.x - labelled->x < 8 + text_width(design.name) && at.y - labelled->y < 13) continue;
    plot.text({at.x - 7, at.y + 11}, design.name, Anchor::end, 0, grey_ink);
    labelled = at;
  }
  plot.line(steps, series_colour(0), 1.5);
  plot.end_group();
  const Point key = plot.legend("Pareto front");
  plot.line({{key.x - 8, key.y}, {key.x + 8, key.y}}, series_colour(0), 1.5);
}

}  // namespace

void add_pareto_figure(Figures& figures, const std::vector<Record>& designs, const Record& best,
                       const std::string& objective) {
  constexpr std::size_t max_markers = 3000;
  const std::vector<DrawnDesign> timed = timed_designs(designs, best);
  if (timed.empty()) return;
  Extent times;
  Extent objectives;
  for (const DrawnDesign& design : timed) {
    times.add(design.time);
    objectives.add(design.objective);
  }
  Scale y = linear_scale(objective == "cost" ? title_of(objective) : shortened(objective, 40), objectives);
  for (Scale::Tick& tick : y.ticks) tick.label = format_amount(tick.value);
  const Column time{column::simulated, KeyType::duration};
  const bool is_log = is_logarithmic(time, times, ScaleKind::automatic, true);
  const Extent with_room = is_log ? Extent{times.low / 1.5, times.high}
                                  : Extent{std::max(0.0, times.low - 0.25 * (times.high - times.low)), times.high};
  const std::set<double> no_ticks;
  Plot plot(scale_of(time, with_room, is_log, &no_ticks, 460), y, 340);
  const bool has_front = std::ranges::any_of(timed, &DrawnDesign::is_on_front);
  if (has_front) draw_front(plot, timed);

  const auto draw = [&plot](Point at, bool passes, bool is_best, const std::string& tip) {
    const std::string_view colour = is_best ? series_colour(1) : (passes ? series_colour(2) : grey_ink);
    plot.marker(at, is_best ? Shape::diamond : Shape::circle, is_best ? ink : colour, passes ? colour : "none", tip);
  };
  const std::size_t stride = timed.size() / max_markers + 1;
  plot.begin_group("designs");
  for (const bool is_best : {false, true}) {  // the best lies on top
    for (std::size_t i = 0; i < timed.size(); ++i) {
      const DrawnDesign& design = timed[i];
      if (design.is_best != is_best || (i % stride != 0 && !design.is_on_front && !is_best)) continue;
      draw(plot.at(design.time, design.objective), design.passes, is_best,
           fmt::format("{}: {}, {}", shortened(design.label, 200), format_amount(design.objective),
                       format_seconds(design.time, 4)));
    }
  }
  plot.end_group();
  if (!best.empty()) draw(plot.legend("best"), true, true, "");
  draw(plot.legend("passes"), true, false, "");
  draw(plot.legend("fails"), false, false, "");

  std::string caption = "A design's time is the longest of its best algorithm, over the sizes and seeds. ";
  caption += has_front ? "A design on the front is labelled with its point's number, and its variant if it has one."
                       : "These are only the designs that were replayed; `search --all` finds the Pareto front.";
  if (stride > 1) caption += fmt::format(" Of the designs off the front, one in {} is shown.", stride);
  figures.push_back(plot.figure("pareto", has_front ? "Pareto front" : "The designs that were replayed", caption));
}

}  // namespace fabricheck::page
