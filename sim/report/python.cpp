#include "sim/report/python.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "common/files.hpp"
#include "common/table/json.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

// It ends with this status if it cannot draw. The current folder stays off the path, so no file there is run.
constexpr int cannot_draw = 9;
constexpr const char* python_script = R"(import sys
sys.path = [sys.argv[1]] + [folder for folder in sys.path if folder]
try:
    assert sys.version_info >= (3, 10), "it is Python " + sys.version.split()[0]
    from fabricheck._report.command import main
except Exception as error:
    sys.stdout.write(str(error))
    sys.exit(9)
if sys.argv[2:]:
    main(*sys.argv[2:])
)";

// The folder that holds the package: in a build tree, in a wheel, or under a prefix. An editable install has none.
std::string package_folder() {
  std::error_code ignored;
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const char* place : {"python", "../..", FABRICHECK_PYTHON_FROM_PROGRAM}) {
    if (std::filesystem::exists(own / place / "fabricheck/_report/command.py", ignored))
      return (own / place).lexically_normal();
  }
  return own;
}

FileHandle nameless_file() {
  FileHandle file(std::tmpfile());
  if (!file) throw unfinished(system_failure("make", "a temporary file"));
  return file;
}

std::string contents_of(std::FILE* file) {
  std::string bytes(static_cast<std::size_t>(lseek(fileno(file), 0, SEEK_END)), '\0');
  std::rewind(file);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  return bytes;
}

struct PythonExit {
  int status;
  std::string output;
};

PythonExit run_python(std::vector<std::string> words, std::FILE* input) {
  const FileHandle output = nameless_file();
  lseek(fileno(input), 0, SEEK_SET);
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) return {cannot_draw, std::strerror(failure)};
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents_of(output.get())};
}

// Gives the output of the first Python that can draw.
std::string run_package(const std::vector<std::string>& arguments, std::FILE* input) {
  const char* named = std::getenv("FABRICHECK_PYTHON");
  std::vector<std::string> pythons{"python3", "/usr/bin/python3"};
  if (named != nullptr && *named != '\0') pythons = {named};
  std::vector<std::string> causes;
  for (const std::string& python : pythons) {
    std::vector<std::string> words{python, "-B", "-c", python_script, package_folder()};
    words.insert(words.end(), arguments.begin(), arguments.end());
    const auto [status, output] = run_python(std::move(words), input);
    if (status == 0) return output;
    constexpr int not_found = 127;  // by a wrapper, such as pyenv's
    if (status != cannot_draw && status != not_found)
      throw unfinished(fmt::format("the figures could not be drawn: {} ended with status {}", python, status));
    causes.push_back(python + ": " + printable(output.empty() ? "not found" : output));
  }
  throw bad_input(fmt::format(
      "figures need Python 3.10 or later, with matplotlib 3.6 or later and Jinja2 ({})\n"
      "install them by `apt-get install python3-matplotlib python3-jinja2` or `pip install matplotlib jinja2`, or "
      "name a Python that has them in FABRICHECK_PYTHON",
      join(causes, "; ")));
}

}  // namespace

void require_python_for_figures() { run_package({}, nameless_file().get()); }

// The answer is a line of JSON, and then the bytes of the page and of each figure.
Report draw_report(const std::function<void(const WriteLine&)>& write_data, bool has_page,
                   const std::string& figure_format) {
  const FileHandle input = nameless_file();
  write_data(
      [&input](std::string_view line) { static_cast<void>(std::fwrite(line.data(), 1, line.size(), input.get())); });
  if (std::fflush(input.get()) != 0 || std::ferror(input.get()) != 0)
    throw unfinished(system_failure("write", "a temporary file"));

  const std::string output = run_package({has_page ? "page" : "", figure_format}, input.get());
  std::size_t at = output.find('\n') + 1;
  const Json head = parse_json(std::string_view(output).substr(0, at));
  if (head.contains("refusal")) throw bad_input(printable(head.at("refusal").get<std::string>()));
  const auto next = [&](std::size_t size) { return output.substr(std::exchange(at, at + size), size); };
  Report report{.html = next(head.at("page")), .notes = head.at("notes"), .errors = head.at("errors")};
  for (const auto& [name, size] : head.at("figures").items()) report.figures.emplace_back(name, next(size));
  return report;
}

}  // namespace fabricheck
