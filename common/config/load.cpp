// From a file, those that it extends, and the command line, to one Document.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/config/key_reader.hpp"
#include "common/config/yaml.hpp"
#include "common/line_reader.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t max_file_bytes = 16U << 20U;
constexpr std::size_t max_extended = 64;

std::string read_text(LineReader& reader) {
  std::string text;
  bool is_first = true;
  bool is_json = false;  // or else YAML that is all in braces; indentation means nothing in either
  reader.limit_to(max_file_bytes);
  for (std::string_view line; reader.next(line);) {
    const std::size_t indent = line.find_first_not_of(" \t");
    if (indent == std::string_view::npos || line[indent] == '#') line = {};
    if (!line.empty() && std::exchange(is_first, false)) is_json = line[indent] == '{';
    if (!is_json && line.substr(0, indent).find('\t') != std::string_view::npos) {
      throw bad_input(reader.place() + ": this line is indented with a tab; YAML takes only spaces");
    }
    if (line.starts_with("```")) throw bad_input(reader.place() + ": this is a Markdown fence, not YAML; remove it");
    if (line.find(":\u00a0") != std::string_view::npos ||
        line.substr(std::min(indent, line.size())).starts_with("\u00a0")) {
      throw bad_input(reader.place() + ": this line has a no-break space where YAML needs a plain one");
    }
    text.append(line).push_back('\n');
  }
  return text;
}

// `path` is empty if the text is from no file.
Document parse_file(LineReader& reader, const std::string& path, std::vector<std::string>& chain) {
  Document document = parse_yaml(
      read_text(reader), {std::make_shared<const std::string>(path.empty() ? reader.name() : path), 1, !path.empty()});
  if (document.root->kind != Node::Kind::map && document.root->kind != Node::Kind::null) {
    throw bad_input(document.place.text() +
                    ": an experiment is a map of keys, such as `fabric: {kind: fat-tree, servers: 64}`");
  }
  chain.push_back(path.empty() ? reader.name() : absolute_file(path, {}));
  return document;
}

void take_errors(Document& document, const Document& part) {
  document.errors.insert(document.errors.end(), part.errors.begin(), part.errors.end());
}

// Lays the document over the one that it extends. A name belongs to its own file, and is not inherited.
void extend(Document& document, std::vector<std::string>& chain) {
  const Entry* found = document.root->find("extends");
  if (found == nullptr) return;
  const Entry entry = *found;
  const std::string place = entry.place.text() + ": extends: ";
  if (!entry.value->is_scalar()) throw bad_input(place + "this takes the name of one file");
  const std::string path = absolute_file(entry.value->text, entry.place);
  if (std::find(chain.begin(), chain.end(), path) != chain.end())
    throw bad_input(place + "this is a cycle: " + join(chain, " extends ") + " extends " + path);
  if (chain.size() > max_extended) throw bad_input(place + "the files extend each other past the limit of 64 levels");
  if (!FileHandle(std::fopen(path.c_str(), "rbe"))) throw bad_input(place + system_failure("read", path));
  LineReader reader(path);
  Document base = parse_file(reader, path, chain);
  extend(base, chain);
  const NodePtr nothing = make_empty(Node::Kind::null);
  document.root = merged(with_value(base.root, "name", nothing, {}), with_value(document.root, "extends", nothing, {}));
  take_errors(document, base);
}

}  // namespace

void apply_override(Document& document, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const Place place{std::make_shared<const std::string>("--set")};
  if (equals == std::string::npos) {
    throw bad_input(fmt::format("--set {}: write key.path=VALUE, as in fabric.servers=64", in_quotes(assignment)));
  }
  const Document value = parse_yaml(assignment.substr(equals + 1), place);
  if (value.root->kind == Node::Kind::null && value.root->text.empty()) {
    throw bad_input(fmt::format("--set {}: the value is empty; write null to remove a key", in_quotes(assignment)));
  }
  take_errors(document, value);
  document.root = with_value(document.root, trim(std::string_view(assignment).substr(0, equals)), value.root, place);
}

Document load_document(const std::string& path, const std::vector<std::string>& overrides) {
  LineReader reader(path);
  return load_document(reader, overrides, path == "-" ? "" : path);
}

Document load_document(LineReader& reader, const std::vector<std::string>& overrides, const std::string& path) {
  std::vector<std::string> chain;
  Document document = parse_file(reader, path, chain);
  const auto names_base = [](const std::string& assignment) { return assignment.starts_with("extends="); };
  for (const std::string& assignment : overrides) {
    if (names_base(assignment)) apply_override(document, assignment);
  }
  extend(document, chain);
  for (const std::string& assignment : overrides) {
    if (!names_base(assignment)) apply_override(document, assignment);
  }
  return document;
}

}  // namespace fabricheck
