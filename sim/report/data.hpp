// What the Python package needs to draw a report. Only the program reads experiments and journals, so it hands over
// their meaning as lines of JSON: first a head, and then each row.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/experiment/figure_spec.hpp"
#include "sim/study/sweep/folder.hpp"

namespace fabricheck {

// If given, they take the place of the experiment's own.
using FigureSpecs = std::optional<std::vector<FigureSpec>>;
using WriteLine = std::function<void(std::string_view line)>;

// From the JSON of `run`, `build`, `size` or `search`. Throws if the text is something else, or has a later `schema`.
void write_report_data(std::string_view result_json, const FigureSpecs& figures, const WriteLine& write);

// From whatever the folder holds so far.
void write_report_data(const Folder& folder, const FigureSpecs& figures, const WriteLine& write);

}  // namespace fabricheck
