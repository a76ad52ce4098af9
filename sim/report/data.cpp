#include "sim/report/data.hpp"

#include <fmt/format.h>

#include <fstream>

#include "common/table/json.hpp"
#include "common/text.hpp"
#include "sim/analysis/columns.hpp"
#include "sim/analysis/constraint.hpp"
#include "sim/study/sweep/results.hpp"
#include "sim/study/sweep/summary.hpp"

namespace fabricheck {
namespace {

// The text, and the number that it is in each kind of column.
Json filter_value_json(const std::string& text) {
  Json json{{"text", text}, {"name", bare_name(text)}, {"numbers", Json::object()}};
  for (const auto& [type, name] : key_type_names) {
    if (const std::optional<double> number = quantity_in(type, text)) json["numbers"][std::string(name)] = *number;
  }
  return json;
}

Json figure_json(const FigureSpec& spec) {
  Json json{{"name", spec.name},
            {"title", spec.title},
            {"x", spec.x},
            {"y", spec.y},
            {"series", spec.series},
            {"where", Json::object()},
            {"x_label", spec.x_label},
            {"y_label", spec.y_label},
            {"x_scale", name_in(scale_names, spec.x_scale)},
            {"y_scale", name_in(scale_names, spec.y_scale)},
            {"y_from_zero", spec.is_y_from_zero},
            {"width_mm", json_of(or_null(spec.width_mm))}};
  for (const auto& [name, values] : spec.where) {
    for (const std::string& value : values) json["where"][name].push_back(filter_value_json(value));
  }
  return json;
}

// `used` says which points have rows, since a range may have millions of values.
Json axes_json(const Points& points, const std::function<bool(Count point)>& used) {
  Json axes = Json::array();
  for (std::size_t i = 0; i < points.axes().size(); ++i) {
    const Axis& axis = points.axes()[i];
    std::set<Count> positions;
    for (Count point = 0; point < points.size(); ++point) {
      if (used(point)) positions.insert(points.position(point, i));
    }
    Json values = Json::array();
    for (const Count at : positions)
      values.push_back({at, json_of(or_null(axis.quantity(at))), axis.label(at), plain_text(axis.cell(at))});
    axes.push_back({{"name", axis.path()},
                    {"unit", name_in(key_type_names, axis.type())},
                    {"size", axis.size()},
                    {"is_seed", axis.is_seed()},
                    {"is_key", find_key(axis.path()) != nullptr},
                    {"values", std::move(values)}});
  }
  return axes;
}

Json head_json(const char* kind, const Document& experiment, const FigureSpecs& instead) {
  Json head{{"kind", kind},
            {"figures", Json::array()},
            {"figures_are_given", instead.has_value()},
            {"claims", Json::object()},
            {"axes", Json::array()}};
  for (const FigureSpec& spec : instead ? *instead : read_figures(experiment))
    head["figures"].push_back(figure_json(spec));
  const Entry* section = experiment.root->find("claims");
  for (const Entry& claim : section != nullptr ? section->value->entries : std::vector<Entry>()) {
    if (const Entry* predicts = claim.value->find("predicts")) head["claims"][claim.key] = predicts->value->text;
  }
  return head;
}

// The parts of the JSON's experiment that figures need.
Document experiment_in(const Json& result) {
  Json wanted = Json::object();
  for (const char* key : {"claims", "sweep", "figures"}) {
    if (result.at("experiment").contains(key)) wanted[key] = result.at("experiment").at(key);
  }
  return snapshot_document(json_text(wanted));
}

// Adds the `limits` that the search's constraints put on its objective and on the time, where those are numbers.
Json with_limits(Json search) {
  const Json spec = search.at("experiment").at("search");
  double best_time = HUGE_VAL;  // the fastest design that meets the other constraints passes, if any does
  for (const Json& design : search.at("designs")) {
    if (design.at("outcome") == "passes") best_time = std::min<double>(best_time, design.at(column::simulated));
  }
  search["limits"] = Json::array();
  for (const std::string& text : spec.value("subject_to", std::vector<std::string>())) {
    const Constraint constraint(text, "search.subject_to");
    for (const auto& [on, variable] : {std::pair<std::string, std::string>{column::simulated, column::simulated},
                                       {"objective", spec.at("minimise")}}) {
      if (const std::optional<double> limit = constraint.limit_on(variable, {{best_time_name, best_time}}))
        search["limits"].push_back({{"on", on}, {"value", *limit}, {"text", text}});
    }
  }
  return search;
}

void require_known_schema(const Json& result) {
  const std::optional<double> schema = as_number(value_of(record_of(result), "schema"));
  if (schema > output_schema) {
    throw bad_input(fmt::format("the JSON has schema {:g}, and this fabricheck reads up to {}; use a later one",
                                *schema, output_schema));
  }
  if (!schema || !result.contains("experiment") ||
      !(result.contains("closed_form") || result.contains("designs") || result.contains("points"))) {
    throw bad_input("the JSON is not what `run`, `build`, `size` or `search` writes with --format json");
  }
}

// Of two fields of one name, the first that has a value counts.
std::string row_line(Record row, std::initializer_list<Record> more) {
  for (const Record& record : more) {
    for (const Field& field : record) {
      const auto own = std::ranges::find(row, field.name, &Field::name);
      if (own == row.end()) {
        row.push_back(field);
      } else if (own->value == Value()) {
        own->value = field.value;
      }
    }
  }
  return json_text(json_of(row), -1);
}

Json take(Json& object, const char* key) {
  Json taken = object.contains(key) ? std::move(object.at(key)) : Json::array();
  object.erase(key);
  return taken;
}

void write_run_data(Json result, const FigureSpecs& figures, const WriteLine& write) {
  Json head = head_json("run", experiment_in(result), figures);
  const Record counts = record_of(result.at(result.contains("graph") ? "graph" : "closed_form"));
  const Json rows = take(result, result.contains("results") ? "results" : "predictions");
  head["result"] = std::move(result);
  write(json_text(head, -1));
  for (const Json& row : rows) write(row_line(record_of(row), {counts}));
}

// Of a search's designs, or the rows of a sized sweep.
void write_points_data(Json result, const FigureSpecs& figures, const WriteLine& write) {
  const bool is_search = result.contains("designs");
  const Document experiment = experiment_in(result);
  const Points points(experiment);
  const Json rows = is_search ? result.at("designs") : take(result, "points");
  std::set<Count> used;
  for (const Json& row : rows) used.insert(row.at("point").get<Count>());
  if (!used.empty() && *used.rbegin() >= points.size()) throw bad_input("a row is of no point of the sweep");

  Json head = head_json(is_search ? "search" : "sized sweep", experiment, figures);
  head["axes"] = axes_json(points, [&used](Count point) { return used.contains(point); });
  const std::string objective = is_search ? result.at("experiment").at("search").at("minimise") : "";
  head["result"] = is_search ? with_limits(std::move(result)) : std::move(result);
  write(json_text(head, -1));
  for (const Json& row : rows) {
    Record record = record_of(row);
    const Record named = is_search ? Record{{objective, value_of(record, "objective")}} : Record();
    write(row_line(std::move(record), {named, points.quantities(row.at("point"))}));
  }
}

// What the last search in the folder found; null if there was none.
Json stored_search(const Folder& folder) {
  const std::string path = folder.file(search_result_file);
  std::ifstream stream(path);
  try {
    return stream ? with_limits(parse_json(stream)) : Json();
  } catch (const Json::exception&) {
    throw bad_input(in_quotes(path) + " is not what `search` writes; run the search again, or remove the file");
  }
}

}  // namespace

void write_report_data(std::string_view result_json, const FigureSpecs& figures, const WriteLine& write) {
  try {
    Json result = parse_json(result_json);
    require_known_schema(result);
    (result.contains("closed_form") ? write_run_data : write_points_data)(std::move(result), figures, write);
  } catch (const Json::exception& error) {
    const bool is_json = trim(result_json).starts_with('{');
    throw bad_input("this is not the JSON that `run`, `build`, `size` or `search` writes with --format json" +
                    (is_json ? ": " + printable(std::string_view(error.what()).substr(0, 200))
                             : "; for an experiment, use `fabricheck run FILE --report page.html`"));
  }
}

void write_report_data(const Folder& folder, const FigureSpecs& figures, const WriteLine& write) {
  const SweepResults results(folder);
  const Points& points = results.points();
  Summary summary(points);
  results.for_each([&summary](const PointRecord& record) { summary.add(record); });
  const PointCounts counts = results.counts();

  Json head = head_json("sweep", folder.experiment(), figures);
  const Json search = stored_search(folder);
  std::set<Count> designs;
  for (const Json& design : search.is_null() ? Json() : search.at("designs")) designs.insert(design.value("point", 0U));
  head["axes"] = axes_json(points, [&](Count point) { return results.has(point) || designs.contains(point); });
  head["result"] = {{"name", folder.name()},     {"version", folder.version()},
                    {"input", folder.input()},   {"points", points.size()},
                    {"fine", counts.fine},       {"failed_checks", counts.failed_checks},
                    {"failed", counts.failed},   {"failed_in_part", counts.failed_in_part},
                    {"missing", counts.missing}, {"search", search}};
  write(json_text(head, -1));

  std::map<std::pair<Count, RowKey>, Record> pooled;
  for (const auto& [first, setting] : summary.settings()) {
    for (const Summary::Pool& pool : setting.pools) pooled[{first, pool.key}] = summary.statistics(setting, pool);
  }
  results.for_each([&](const PointRecord& record) {
    const Record point{{"point", record.point}};
    if (record.rows.empty()) write(row_line(point, {{{"failure", record.message}}}));
    for (const PointRow& row : record.rows) {
      write(row.failure ? row_line(row.fields, {point, {{"failure", *row.failure}}})
                        : row_line(row.fields, {point,
                                                {{"message", record.message}},
                                                record.counts,
                                                points.quantities(record.point),
                                                pooled.at({points.without_seeds(record.point), row.key()})}));
    }
  });
}

}  // namespace fabricheck
