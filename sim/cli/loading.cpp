#include "sim/cli/loading.hpp"

#include <algorithm>

#include "common/config/key_reader.hpp"
#include "common/inputs.hpp"
#include "common/text.hpp"

namespace fabricheck {

void require_distinct_files(const Arguments& arguments) {
  std::vector<std::string> seen;
  for (const std::string& path :
       {arguments.flows, arguments.links, arguments.trace, arguments.report, arguments.output}) {
    if (path.empty() || path == "-" || path == "/dev/null") continue;
    require_not_input(path);
    if (std::any_of(seen.begin(), seen.end(), [&path](const std::string& other) { return is_same_file(path, other); }))
      throw bad_input(in_quotes(path) + " is named twice, so one file would overwrite the other");
    seen.push_back(path);
  }
  if (arguments.flows == "-" || arguments.links == "-" || arguments.trace == "-" || arguments.report == "-")
    throw bad_input("standard output takes the results; name a file instead of -");
}

TaskLimits limits_of(const Arguments& arguments) {
  const TaskLimits limits{parse_option("--time-limit", arguments.time_limit, parse_duration),
                          parse_option("--memory-limit", arguments.memory_limit, parse_size)};
  if ((limits.time && limits.time->seconds == 0) || limits.memory == 0)
    throw bad_input("a limit of 0 would fail every point; leave the option out for none");
  return limits;
}

Status with_experiment(const Arguments& arguments, const std::function<Status(Scenario&, Console&)>& use) {
  return with_experiment(arguments, load_document(arguments.input, arguments.overrides), use);
}

Status with_experiment(const Arguments& arguments, const Document& whole,
                       const std::function<Status(Scenario&, Console&)>& use) {
  const Points points(whole);
  Document document = base_point(points);
  if (!points.axes().empty())  // the figures are those of the whole sweep
    document.root = with_value(document.root, "figures", make_empty(Node::Kind::null), {});
  try {
    Console console(arguments);
    Scenario scenario(document);
    add_named_inputs(whole);
    require_distinct_files(arguments);
    if (!points.axes().empty()) {
      console.note("this is only the base point of a sweep of " + counted(points.size(), "point") +
                   "; `fabricheck sweep` runs them all");
    }
    for (const std::string& note : scenario.notes) console.note(note);
    return use(scenario, console);
  } catch (const Error& error) {
    throw located(error, document);
  }
}

Feedback feedback_to(Console& console) {
  return {[&console](const std::string& note) { console.note_once(note); },
          [&console](std::string_view label, double done) { console.progress(label, done); }};
}

Sweep sweep_of(const Arguments& arguments, const Document& document, Console& console) {
  Sweep sweep(document, feedback_to(console), Folder::origin_at(arguments.output));
  for (const std::string& assignment : arguments.overrides) {
    for (const Axis& axis : sweep.points().axes()) {
      const auto is_set = [&](const std::string& key) {
        return assignment.starts_with(key + "=") || assignment.starts_with(key + ".");
      };
      if (std::ranges::none_of(axis.keys(), is_set)) continue;
      console.note("the sweep replaces --set " + assignment + "; to change the axis, set sweep." + axis.path());
    }
  }
  return sweep;
}

unsigned workers_for(const Arguments& arguments) { return arguments.jobs != 0 ? arguments.jobs : allowed_cores(); }

std::size_t choice_of(std::string_view option, std::string_view key, const std::string& text) {
  try {
    return match_choice(text, find_key(key)->choices);
  } catch (const Error& error) {
    throw bad_input(fmt::format("{}: {}", option, error.what()));
  }
}

}  // namespace fabricheck
