#include <deque>
#include <filesystem>
#include <fstream>

#include "common/inputs.hpp"
#include "common/line_reader.hpp"
#include "common/text.hpp"
#include "sim/cli/loading.hpp"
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

// Every figure begins with an opening tag of this form, which an editor would not keep.
bool is_our_figure(const std::string& path) {
  std::string start(256, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start.starts_with(R"(<svg xmlns="http://www.w3.org/2000/svg" )") &&
         start.find(R"(" role="img" aria-label=")") != std::string::npos;
}

// None is written unless all can be.
void save_figures(const std::vector<page::Figure>& figures, const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw bad_input("cannot make the folder " + in_quotes(folder) + ": " + error.message());
  std::deque<OutputFile> files;
  for (const page::Figure& figure : figures) {
    const std::string path = folder + "/" + figure.id + ".svg";
    files.emplace_back(path).write(figure.svg + "\n");
    if (std::filesystem::is_regular_file(path, error) && !is_our_figure(path))
      throw bad_input("'" + printable(path) +
                      "' is no figure of an earlier report; move it, or give --figures another folder");
  }
  for (OutputFile& file : files) file.commit();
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
