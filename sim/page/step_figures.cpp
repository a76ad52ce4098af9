// A training step: the timeline of its stages, and where its time goes.
#include <fmt/format.h>

#include <cmath>

#include "collectives/workloads/training/formula.hpp"
#include "common/units.hpp"
#include "sim/page/figures.hpp"
#include "sim/page/plot.hpp"

namespace fabricheck::page {
namespace {

// Seconds or milliseconds, whichever suits.
struct TimeUnit {
  explicit TimeUnit(double seconds) : factor(seconds < 1 ? 1e3 : 1), name(seconds < 1 ? "ms" : "s") {}

  [[nodiscard]] Scale scale(double least, double most) const {
    Extent extent;
    extent.add(least * factor);
    extent.add(most * factor);
    return linear_scale(fmt::format("Time ({})", name), extent);
  }

  double factor;
  std::string_view name;
};

void draw_pass(Plot& plot, const Record& pass, double stage, const TimeUnit& unit) {
  constexpr double half_height = 8, room_for_a_digit = 8.5;
  const Point from = plot.at(number_in(pass, "start_s").value_or(0) * unit.factor, stage);
  const Point to = plot.at(number_in(pass, "end_s").value_or(0) * unit.factor, stage);
  const bool is_backward = text_in(pass, "direction") == "backward";
  const bool is_odd = std::fmod(number_in(pass, "chunk").value_or(0), 2) == 1;
  const std::string number = text_in(pass, "micro_batch");
  const double gap = std::min(0.4, (to.x - from.x) / 16);
  plot.box({from.x + gap, from.y - half_height}, {to.x - gap, to.y + half_height},
           series_colour(is_backward ? (is_odd ? 4 : 1) : (is_odd ? 5 : 0)));
  if (to.x - from.x >= room_for_a_digit * real(number.size()))
    plot.text({(from.x + to.x) / 2, from.y}, number, Anchor::middle, 0, is_odd ? ink : paper);
}

}  // namespace

void add_timeline_figure(Figures& figures, const Record& row, const std::vector<Record>& passes,
                         Count passes_of_stage) {
  constexpr double max_stages = 64;
  const double total = number_in(row, column::simulated).value_or(0);
  std::vector<std::vector<const Record*>> stages;
  for (const Record& pass : passes) {
    const auto stage = static_cast<std::size_t>(std::clamp(number_in(pass, "stage").value_or(0), 0.0, max_stages - 1));
    stages.resize(std::max(stages.size(), stage + 1));
    stages[stage].push_back(&pass);
  }
  if (stages.empty() || total <= 0) return;
  std::vector<std::string> labels;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) labels.push_back(fmt::format("stage {}", stage));
  const TimeUnit unit(total);
  Plot plot = Plot::of_rows(unit.scale(0, total), labels);
  bool has_chunks = false;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    plot.begin_group(labels[stage]);
    for (const Record* pass : stages[stage]) {
      draw_pass(plot, *pass, real(stage), unit);
      has_chunks |= number_in(*pass, "chunk") > 0;
    }
    plot.end_group();
  }
  plot.line({plot.at(total * unit.factor, -0.5), plot.at(total * unit.factor, real(stages.size()) - 0.5)}, ink, 1.2);
  plot.legend_box("forward", series_colour(0));
  if (has_chunks) plot.legend_box("forward, odd chunk", series_colour(5));
  plot.legend_box("backward", series_colour(1));
  if (has_chunks) plot.legend_box("backward, odd chunk", series_colour(4));
  plot.marker(plot.legend("end of the step"), Shape::dash, ink, "none");
  figures.push_back(plot.figure("timeline", "The stages over time",
                                std::string("One rank of each stage. A box is one micro-batch's pass, with its "
                                            "collectives. After the last come the data-parallel collectives.") +
                                    (stages[0].size() < passes_of_stage ? " Only the first passes are shown." : "")));
}

void add_step_figure(Figures& figures, const Record& row) {
  if (!number_in(row, column::step_term(compute_term))) return;
  std::vector<std::string> labels;
  std::vector<double> changes;
  const auto add = [&](std::string_view name, const std::string& field) {
    if (const double seconds = number_in(row, field).value_or(0); seconds != 0) {
      labels.emplace_back(name);
      changes.push_back(seconds);
    }
  };
  for (const std::size_t term : step_terms) add(step_term_names.at(term), column::step_term(term));
  const std::size_t of_formula = changes.size();
  for (std::size_t term = 0; term < gap_names.size(); ++term)
    add("gap: " + std::string(gap_names.at(term)), column::gap(term));
  Extent extent;
  double total = 0;
  for (const double change : changes) extent.add(total += change);
  if (total <= 0) return;
  labels.emplace_back(number_in(row, column::simulated) ? "simulated" : "predicted");

  const TimeUnit unit(total);
  Plot plot = Plot::of_rows(unit.scale(extent.low, extent.high), labels);
  const auto bar = [&](std::size_t place, double from, double seconds, std::string_view colour) {
    const Point start = plot.at(from * unit.factor, real(place));
    const double end = plot.at((from + seconds) * unit.factor, 0).x;
    plot.box({std::min(start.x, end), start.y - 7},
             {std::max({start.x, end, std::min(start.x, end) + 0.6}), start.y + 7}, colour, labels[place]);
    plot.text({Plot::right + 84, start.y}, format_seconds(seconds, 3), Anchor::end);
    plot.text({Plot::right + 140, start.y},
              std::fabs(seconds) < total / 2000 ? "" : fmt::format("{:.1f}%", 100 * seconds / total), Anchor::end, 0,
              grey_ink);
  };
  double so_far = 0;
  for (std::size_t i = 0; i < changes.size(); so_far += changes[i++])
    bar(i, so_far, changes[i], series_colour(i < of_formula ? 0 : 1));
  bar(changes.size(), 0, total, grey_ink);
  figures.push_back(plot.figure("step", "Where the step's time goes",
                                "Each bar begins where the one above ends. The blue ones are the terms of the formula, "
                                "and the red ones what the replay adds or saves."));
}

}  // namespace fabricheck::page
