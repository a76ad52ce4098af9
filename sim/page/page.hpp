// Reports: one HTML page that fetches nothing, with figures in SVG.
#pragma once

#include <string>
#include <string_view>

#include "sim/experiment/figure_spec.hpp"
#include "sim/page/svg.hpp"
#include "sim/study/sweep/folder.hpp"

namespace fabricheck {

struct Report {
  std::string html;
  std::vector<page::Figure> figures;
  std::vector<std::string> notes, errors;  // on the user's figures that are left out
};

// If given, they take the place of the experiment's own.
using FigureSpecs = std::optional<std::vector<FigureSpec>>;

// From the JSON of `run`, `build`, `size` or `search`. Throws if the text is something else, or has a later `schema`.
Report run_report(std::string_view run_json, const FigureSpecs& figures = {});

// From whatever the folder holds so far.
Report sweep_report(const Folder& folder, const FigureSpecs& figures = {});

}  // namespace fabricheck
