#include "sim/study/sweep/admission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/config/short_forms.hpp"
#include "common/text.hpp"
#include "sim/network/catalogue/engines.hpp"
#include "sim/study/study.hpp"
#include "sim/study/sweep/journal.hpp"

namespace fabricheck {
namespace {

std::optional<Experiment> experiment_if_valid(const Document& document) {
  try {
    return read_experiment(document).experiment;
  } catch (const Error&) {
    return std::nullopt;  // the point will say why
  }
}

Error refused_now(const Folder& folder, const Document& point, const Error& why) {
  return bad_input(
      fmt::format("{}\nAn earlier release accepted that, and `collect` and `report` still read its results in {}. "
                  "Nothing was changed",
                  located(why, point).what(), in_quotes(folder.path())));
}

// If some of the point's rows failed before, a check of all its rows would fail now too.
void require_still_accepted(const Folder& folder, const Document& point, bool had_every_row) {
  try {
    Scenario scenario = load_point(point, folder.origin());
    if (had_every_row && scenario.has_graph()) prepare(scenario);
    if (had_every_row && !scenario.has_graph()) size_experiment(scenario);
  } catch (const Error& error) {
    if (error.status() == Status::bad_input) throw refused_now(folder, point, error);
  }
}

// This one refusal can be mended without a new folder, so it must come before any point is stored as failed.
void require_scale_up_stated(const Folder& folder, const Document& point) {
  if (!value_at(point.root, "workload.training") || value_at(point.root, "fabric.scale_up")) return;
  try {
    load_point(point, folder.origin());
  } catch (const Error& error) {
    if (error.key() == "fabric.scale_up") throw refused_now(folder, point, error);
  }
}

std::vector<std::string> kept_defaults(const Folder& folder, const Points& points) {
  std::vector<std::string> kept;
  for (Count point = 0; point < points.size(); ++point) {
    if (points.without_seeds(point) != point) continue;
    const Document document = points.document(point);
    if (folder.origin().had_simgrid && !find_engine("simgrid").is_built() &&
        !value_at(document.root, "simulation.engine")) {
      throw bad_input(
          fmt::format("{} began with SimGrid as the default of simulation.engine, and this build has no "
                      "SimGrid. Finish it with a build that has, or choose another --out",
                      in_quotes(folder.path())));
    }
    require_scale_up_stated(folder, document);
    for (const std::string& setting : former_defaults(document, folder.origin())) {
      if (std::ranges::count(kept, setting) == 0) kept.push_back(setting);
    }
  }
  return kept;
}

}  // namespace

void require_engines(const Points& points) {
  if (std::ranges::all_of(engine_catalogue(), &EngineInfo::is_built)) return;
  for (Count point = 0; point < points.size(); ++point) {
    const Document document = points.document(point);
    if (!value_at(document.root, "simulation.engine")) continue;
    try {
      if (const std::optional<Experiment> experiment = experiment_if_valid(document))
        require_engine(experiment->simulation);
    } catch (const Error& error) {
      throw located(error, document);
    }
  }
}

std::vector<std::string> admit_earlier_sweep(const Folder& folder, const Points& points) {
  std::vector<std::string> notes;
  if (const std::vector<std::string> kept = kept_defaults(folder, points); !kept.empty()) {
    notes.push_back("the sweep keeps the defaults that it began with, which are no longer the defaults: " +
                    join(kept, ", ") + ". For today's, choose another --out");
  }

  std::map<Count, RecordHead> latest;
  for_each_line(folder, points.size(), [&latest](const JournalEntry& entry) {
    RecordHead& known = latest.try_emplace(entry.head.point, entry.head).first->second;
    if (entry.head.revision > known.revision) known = entry.head;
  });
  const bool was_admitted =
      std::ranges::any_of(latest, [](const auto& one) { return one.second.revision == current_revision; });
  std::set<Count> checked;
  std::map<std::string_view, Count> outdated;
  for (const auto& [point, head] : latest) {
    const Document document = points.document(point);
    if (!was_admitted && !is_failure(head.status) && checked.insert(points.without_seeds(point)).second)
      require_still_accepted(folder, document, head.is_complete());
    const std::string_view change = change_of_meaning(document, head.revision, current_revision);
    if (!change.empty()) ++outdated[change];
  }
  for (const auto& [change, count] : outdated)
    notes.push_back(
        fmt::format("{} of an earlier release will run again, since now {}", counted(count, "finished point"), change));
  return notes;
}

}  // namespace fabricheck
