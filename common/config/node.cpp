#include "common/config/node.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/config/keys.hpp"
#include "common/config/short_forms.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

// A list has only numbered parts, and grows by one item at a time.
void require_part(const Node& whole, const std::string& part, const std::string& path, const Place& place) {
  if (whole.kind != Node::Kind::list || (is_index(part) && std::stoul(part) <= whole.entries.size())) return;
  throw bad_input(fmt::format("{}: {}: {} is no index of a list of {}; they count from 0", place.text(),
                              printable(path), in_quotes(part), counted(whole.entries.size(), "item")));
}

// `node` may be null. What remains of the path is steps[depth...].
NodePtr replace(const NodePtr& node, const std::vector<std::string_view>& steps, std::size_t depth,
                const NodePtr& value, const Place& place) {
  if (depth == steps.size()) return value;
  const std::string key(steps[depth]);
  Node copy =
      long_form(join({steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(depth)}, "."), node, key, place);
  require_part(copy, key, join({steps.begin(), steps.end()}, "."), place);

  const Entry* found = copy.find(key);
  const auto at = copy.entries.begin() + (found != nullptr ? found - copy.entries.data() : std::ssize(copy.entries));
  const NodePtr child = replace(found != nullptr ? found->value : nullptr, steps, depth + 1, value, place);
  if (found == nullptr && child->kind == Node::Kind::null) return node ? node : child;
  if (found == nullptr) {
    copy.entries.push_back({copy.kind == Node::Kind::map ? key : "", place, child});
  } else if (child->kind == Node::Kind::null) {
    copy.entries.erase(at);
  } else {
    at->value = child;
    if (depth + 1 == steps.size()) at->place = place;
  }
  return std::make_shared<const Node>(std::move(copy));
}

NodePtr merge(const Entry& base, const NodePtr& over, const std::string& path) {
  if (over->kind != Node::Kind::map) return over;
  const Key* key = find_key(path);
  const bool names_items = key != nullptr && key->is_list && !over->entries.empty() && is_index(over->entries[0].key);
  Node copy = long_form(path, base.value, names_items ? "0" : "", base.place);
  if (!names_items && (copy.kind == Node::Kind::list || copy.entries.empty())) return over;
  for (const Entry& entry : over->entries) {
    const std::string child = path.empty() ? entry.key : path + "." + entry.key;
    require_part(copy, entry.key, child, entry.place);
    const std::string name = names_items ? "" : entry.key;
    const Entry* found = copy.find(entry.key);
    if (found == nullptr) {
      copy.entries.push_back({name, entry.place, entry.value});
      continue;
    }
    const auto at = copy.entries.begin() + (found - copy.entries.data());
    if (entry.value->kind == Node::Kind::null && !entry.value->text.empty()) {
      copy.entries.erase(at);
    } else if (entry.value->kind != Node::Kind::null || at->value->kind != Node::Kind::map) {
      *at = {name, entry.place, merge(*at, entry.value, child)};
    }
  }
  return std::make_shared<const Node>(std::move(copy));
}

std::string flow_scalar(const std::string& text) {
  if (!text.empty() && text.find_first_of(",:[]{}#&*!|>'\"%@`\\") == std::string::npos) return text;
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

}  // namespace

std::string Place::text() const {
  if (!source) return "the defaults";
  return line == 0 ? printable(*source) : fmt::format("{}:{}", printable(*source), line);
}

const Entry* Node::find(std::string_view key) const {
  if (kind == Kind::list) {
    const std::size_t at = is_index(key) ? std::stoul(std::string(key)) : entries.size();
    return at < entries.size() ? &entries[at] : nullptr;
  }
  const auto found =
      std::find_if(entries.begin(), entries.end(), [key](const Entry& entry) { return entry.key == key; });
  return found == entries.end() ? nullptr : &*found;
}

NodePtr make_scalar(std::string text, Node::Kind kind) {
  return std::make_shared<const Node>(Node{kind, std::move(text), {}});
}

NodePtr make_empty(Node::Kind kind) { return make_scalar({}, kind); }

NodePtr with_value(const NodePtr& root, std::string_view path, const NodePtr& value, const Place& place) {
  constexpr std::size_t deepest_path = 64;
  constexpr std::string_view sweep = "sweep.";
  const std::vector<std::string_view> steps =
      path.starts_with(sweep) ? std::vector{path.substr(0, sweep.size() - 1), path.substr(sweep.size())}
                              : split(path, '.');
  if (steps.size() > deepest_path || std::find(steps.begin(), steps.end(), "") != steps.end()) {
    throw bad_input(fmt::format("{}: {} is not a key path such as fabric.switch.ports", place.text(), in_quotes(path)));
  }
  if (path.starts_with("fabric.prices.") && steps.size() == 5 && is_index(steps[3])) {
    throw bad_input(fmt::format("{}: a speed in a key path cannot have a dot; write 1.6T as 1600G", place.text()));
  }
  return replace(root, steps, 0, value, place);
}

NodePtr merged(const NodePtr& base, const NodePtr& over) { return merge({{}, {}, base}, over, ""); }

std::string to_flow_text(const Node& node) {
  if (node.kind == Node::Kind::null) return "null";
  if (node.is_scalar()) return flow_scalar(node.text);
  const bool is_map = node.kind == Node::Kind::map;
  std::vector<std::string> parts;
  for (const Entry& entry : node.entries) {
    parts.push_back((is_map ? flow_scalar(entry.key) + ": " : "") + to_flow_text(*entry.value));
  }
  return (is_map ? "{" : "[") + join(parts, ", ") + (is_map ? "}" : "]");
}

}  // namespace fabricheck
