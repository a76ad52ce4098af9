// The pages that are made from a command's JSON, and what they share with the page of a sweep folder.
#pragma once

#include "common/table/json.hpp"
#include "sim/page/html.hpp"
#include "sim/page/own_figures.hpp"

namespace fabricheck::page {

// Of `run`, `build`, or `size` for one point.
Report report_of_run(const Json& json, const FigureSpecs& specs);

// Of `search`, or `size` for the points of a sweep.
Report report_of_points(const Json& json, const FigureSpecs& specs);

// The report's figures so far come before the Pareto figure, which is added to them.
void add_search(Html& html, const Json& json, const OwnFigures& own, Report& report);

// The report's figures, after the messages about those that are left out.
void add_figures(Html& html, const Report& report);

// Empty if the key is missing.
std::vector<Record> records_under(const Json& json, const char* key);

// The parts of the JSON's experiment that figures need.
Document experiment_in(const Json& json);

}  // namespace fabricheck::page
