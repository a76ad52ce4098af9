#include "sim/study/sweep/snapshot.hpp"

#include <algorithm>
#include <functional>

#include "common/config/key_reader.hpp"
#include "common/config/variants.hpp"
#include "common/digest.hpp"
#include "common/table/json.hpp"

namespace fabricheck {
namespace {

using Rename = std::function<std::string(const std::string& file)>;

// As JSON, with each file's name replaced. Keys are sorted if asked, except the axes, whose order numbers the points.
Json copy_of(const Entry& entry, const std::string& path, const Rename& rename, bool sorts) {
  const Node& node = *entry.value;
  if (node.kind == Node::Kind::null) return nullptr;
  if (node.is_scalar()) {
    const Key* key = path.empty() ? nullptr : find_key(path);
    return key != nullptr && key->type == KeyType::file ? rename(absolute_file(node.text, entry.place)) : node.text;
  }
  std::vector<Entry> entries = node.entries;
  const bool is_map = node.kind == Node::Kind::map;
  if (sorts && is_map && path != "sweep") {
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.key < b.key; });
  }
  Json json = is_map ? Json::object() : Json::array();
  for (const Entry& child : entries) {
    if (path == "sweep" && names_variants(child)) {  // each is like an experiment of its own
      for (const Entry& variant : child.value->entries)
        json[child.key][variant.key] = copy_of(variant, "", rename, false);
      continue;
    }
    const std::string prefix = path.empty() || path == "sweep" ? "" : path + ".";
    (is_map ? json[child.key] : json.emplace_back()) =
        copy_of(child, is_map ? prefix + child.key : path, rename, sorts);
  }
  return json;
}

// A sweep may go on after `fabric.scale_up: none` is written out, wherever that key was left out or null.
void drop_absent_scale_up(Json& json, bool is_scale_up = false) {
  if (is_scale_up && json.is_string() && bare_name(json.get<std::string>()) == "none") json = nullptr;
  for (std::size_t i = 0; json.is_array() && i < json.size(); ++i) drop_absent_scale_up(json[i], is_scale_up);
  if (!json.is_object()) return;
  for (auto item = json.begin(); item != json.end();) {
    const bool is_it = item.key() == "scale_up" || item.key() == "fabric.scale_up";
    drop_absent_scale_up(*item, is_it);
    item = is_it && item->is_null() ? json.erase(item) : std::next(item);
  }
}

Json canonical_form(const Document& document, const Rename& rename) {
  Json canonical = copy_of({{}, document.place, document.root}, "", rename, true);
  for (const char* changes_no_row : {"name", "search", "figures"}) {
    if (canonical.is_object()) canonical.erase(changes_no_row);
  }
  return canonical;
}

}  // namespace

Template template_of(const Document& document) {
  Template result;
  Json keys = canonical_form(document, [&result](const std::string& file) {
    result.files.push_back(file);
    return std::string();
  });
  drop_absent_scale_up(keys);
  result.keys = json_text(keys, -1);
  return result;
}

Snapshot take_snapshot(const Document& document) {
  Snapshot snapshot;
  const Entry root{{}, document.place, document.root};
  snapshot.text = json_text(copy_of(
      root, "", [](const std::string& file) { return file; }, false));
  const auto digest = [&snapshot](const std::string& file) {
    if (!snapshot.fingerprints.contains(file)) snapshot.fingerprints[file] = fingerprint_of(file);
    return snapshot.fingerprints[file].digest.value_or(unreadable_digest);
  };
  snapshot.identity = Digest().add(json_text(canonical_form(document, digest), -1)).hex();
  return snapshot;
}

Document snapshot_document(const std::string& text) {
  return parse_yaml(text, {.source = std::make_shared<const std::string>("experiment"), .is_frozen = true});
}

}  // namespace fabricheck
