// What the commands share: loading the experiment that the arguments name, and checking their outputs.
#pragma once

#include <functional>

#include "common/files.hpp"
#include "sim/cli/commands.hpp"
#include "sim/cli/console.hpp"
#include "sim/report/python.hpp"
#include "sim/study/sweep/sweep.hpp"

namespace fabricheck {

// Loads the experiment that the arguments name, shows its notes, and calls `use`. An error about one of its keys
// leaves with that key's file and line.
Status with_experiment(const Arguments& arguments, const std::function<Status(Scenario&, Console&)>& use);

// The same for a document that is already loaded. With a sweep, it takes the base point and says so.
Status with_experiment(const Arguments& arguments, const Document& whole,
                       const std::function<Status(Scenario&, Console&)>& use);

Feedback feedback_to(Console& console);

// It reports to the console, which is also told if an axis replaces what --set gave.
Sweep sweep_of(const Arguments& arguments, const Document& document, Console& console);

// Throws if an output would replace an input or another output.
void require_distinct_files(const Arguments& arguments);

// Writes the job array into the folder, and prints how to submit it.
Status prepare_for_slurm(const Arguments& arguments, const Sweep& sweep, const Folder& folder, Console& console);

// The page that --report asks for, if any. It is made before the work, so that a bad path or a missing Python costs no
// time.
class ReportOption {
 public:
  explicit ReportOption(const Arguments& arguments);
  void write(const std::function<std::string()>& result_json, Console& console);

 private:
  std::optional<OutputFile> page_;
};

unsigned workers_for(const Arguments& arguments);
TaskLimits limits_of(const Arguments& arguments);

// The number of the text among the choices of a key. An option takes the same names as its key.
std::size_t choice_of(std::string_view option, std::string_view key, const std::string& text);

// Empty if the option was not given.
template <class Parse>
auto parse_option(std::string_view option, const std::string& text, Parse parse)
    -> std::optional<decltype(parse(text))> {
  try {
    return text.empty() ? std::nullopt : std::optional(parse(text));
  } catch (const Error& error) {
    throw bad_input(std::string(option) + ": " + error.what());
  }
}

}  // namespace fabricheck
