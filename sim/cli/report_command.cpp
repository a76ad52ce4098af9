#include <filesystem>

#include "common/inputs.hpp"
#include "common/line_reader.hpp"
#include "common/text.hpp"
#include "sim/cli/loading.hpp"
#include "sim/output/export_folder.hpp"
#include "sim/page/page.hpp"

namespace fabricheck {
namespace {

Report report_from_file(const std::string& path, const FigureSpecs& figures) {
  LineReader reader(path);
  std::string json;
  for (std::string_view line; reader.next(line);) json.append(line).push_back('\n');
  try {
    return run_report(json, figures);
  } catch (const Error& error) {
    throw Error(error.status(), reader.name() + ": " + error.what());
  }
}

FigureSpecs figures_given(const Arguments& arguments) {
  if (arguments.overrides.empty()) return std::nullopt;
  Document document = parse_yaml("{}", {std::make_shared<const std::string>("--set")});
  for (const std::string& assignment : arguments.overrides) apply_override(document, assignment);
  for (const Entry& entry : document.root->entries) {
    if (entry.key != "figures")
      throw bad_input("--set: a report replays nothing, so it can set only `figures`, not " + in_quotes(entry.key));
  }
  return read_figures(document);
}

void save_figures(const std::vector<page::Figure>& figures, const std::string& folder) {
  ExportFolder files(folder);
  for (const page::Figure& figure : figures) files.add(figure.id + ".svg", figure.svg + "\n");
  files.commit();
}

}  // namespace

void finish_report(const Report& report, std::optional<OutputFile>& page, Console& console) {
  if (page) {
    page->write(report.html);
    page->commit();
  }
  for (const std::string& note : report.notes) console.note(note);
  if (!report.errors.empty()) throw bad_input(join(report.errors, "\n"));
}

Status report_command(const Arguments& arguments) {
  if (arguments.output.empty() && arguments.figures.empty())
    throw bad_input("--output is required for the page, or --figures for its figures; see --help");
  Console console(arguments);
  const FigureSpecs figures = figures_given(arguments);
  add_input(arguments.input);
  std::error_code ignored;
  std::optional<Folder> folder;
  if (std::filesystem::is_directory(arguments.input, ignored)) folder.emplace(arguments.input).protect();
  std::optional<OutputFile> page;
  if (!arguments.output.empty()) page.emplace(arguments.output);
  const Report report = folder ? sweep_report(*folder, figures) : report_from_file(arguments.input, figures);
  if (!arguments.figures.empty()) save_figures(report.figures, arguments.figures);
  finish_report(report, page, console);
  return Status::fine;
}

}  // namespace fabricheck
