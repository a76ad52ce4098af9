#include "common/config/variants.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/config/keys.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

// The parts of a list, of a range and of prices by speed belong together.
bool has_separate_keys(const Key& key) {
  const std::vector<const Key*> under = keys_under(key.path);
  return !key.is_list && !under.empty() && (key.type == KeyType::section || !under[0]->path.ends_with('*'));
}

void add_settings(const Node& map, const std::string& prefix, std::vector<Entry>& settings) {
  for (const Entry& entry : map.entries) {
    const std::string path = prefix + entry.key;
    try {
      require_sweepable(path);
      if (entry.value->kind == Node::Kind::null && entry.value->text.empty())
        throw bad_input("this key has no value; write null to remove it");
    } catch (const Error& error) {
      throw bad_input(fmt::format("{}: sweep: {}: {}", entry.place.text(), printable(path), error.what()));
    }
    if (entry.value->kind == Node::Kind::map && !entry.value->entries.empty() && has_separate_keys(*find_key(path))) {
      add_settings(*entry.value, path + ".", settings);
    } else {
      settings.push_back({path, entry.place, entry.value});
    }
  }
}

}  // namespace

bool names_variants(const Entry& axis) {
  const auto is_map = [](const Entry& entry) { return entry.value->kind == Node::Kind::map; };
  return axis.key.find('.') == std::string::npos && find_key(axis.key) == nullptr && is_map(axis) &&
         std::ranges::any_of(axis.value->entries, is_map);
}

std::vector<Variant> read_variants(const Entry& axis) {
  std::vector<Variant> variants;
  for (const Entry& entry : axis.value->entries) {
    if (entry.value->kind != Node::Kind::map && entry.value->kind != Node::Kind::null) {
      throw bad_input(
          fmt::format("{}: sweep: {}: the variant {} takes a map of keys, such as {{fabric.kind: fat-tree}}",
                      entry.place.text(), printable(axis.key), in_quotes(entry.key)));
    }
    add_settings(*entry.value, "", variants.emplace_back(Variant{entry.key, {}}).settings);
  }
  return variants;
}

void require_sweepable(const std::string& path) {
  const auto is_fixed = [](const std::string& key) {
    return key == "extends" || key.starts_with("sweep") || key.starts_with("search") || key.starts_with("figures");
  };
  if (find_key(path) != nullptr && !is_fixed(path)) return;
  if (find_key(path) != nullptr) throw bad_input("there is no such key to sweep: it is the same for every point");
  std::vector<std::string> paths;
  for (const Key& other : experiment_keys()) {
    if (!is_fixed(other.path)) paths.push_back(other.path);
  }
  throw bad_input("there is no such key to sweep" + suggestion(path, paths, "known key"));
}

}  // namespace fabricheck
