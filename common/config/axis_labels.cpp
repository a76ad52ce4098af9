#include "common/config/axis_labels.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "common/text.hpp"

namespace fabricheck {
namespace {

// The scalars of a value, in order: the path to each, and the words for it.
using Leaves = std::vector<std::pair<std::string, std::string>>;

void add_leaves(const Node& node, const std::string& path, const std::string& key, bool is_file, Leaves& leaves) {
  if (node.is_scalar()) {
    const bool needs_key = !key.empty() && (node.kind != Node::Kind::text || node.text.empty() ||
                                            is_digit(node.text[0]) || node.text == "true" || node.text == "false");
    const std::string text =
        is_file || key == "file" ? std::filesystem::path(node.text).filename().string() : node.text;
    leaves.emplace_back(path, needs_key ? replace_all(key, "_", " ") + " " + text : text);
  }
  for (std::size_t i = 0; i < node.entries.size(); ++i) {
    const Entry& entry = node.entries[i];
    add_leaves(*entry.value, path + "." + (entry.key.empty() ? std::to_string(i) : entry.key),
               entry.key.empty() ? key : entry.key, is_file, leaves);
  }
}

// From the leaves whose path passes the test.
template <class Test>
std::vector<std::string> labels_from(const std::vector<Leaves>& values, Test is_shown) {
  std::vector<std::string> labels;
  for (const Leaves& leaves : values) {
    std::vector<std::string> parts;
    for (const auto& leaf : leaves) {
      if (is_shown(leaf)) parts.push_back(leaf.second);
    }
    labels.push_back(!parts.empty() ? join(parts, ", ") : (leaves.empty() ? "none" : leaves[0].second));
  }
  return labels;
}

bool are_distinct(const std::vector<std::string>& labels) {
  return std::set(labels.begin(), labels.end()).size() == labels.size();
}

}  // namespace

std::vector<std::string> labels_of(const std::vector<Entry>& values, bool are_files) {
  std::vector<Leaves> all(values.size());
  std::map<Leaves::value_type, std::size_t> uses;
  for (std::size_t i = 0; i < values.size(); ++i) {
    add_leaves(*values[i].value, "", "", are_files, all[i]);
    for (const auto& leaf : all[i]) ++uses[leaf];
  }
  const auto by_kind = [](const auto& leaf) { return leaf.first == ".kind"; };
  const auto by_difference = [&](const auto& leaf) { return uses[leaf] < values.size(); };
  if (std::ranges::all_of(all, [&](const Leaves& leaves) { return std::ranges::any_of(leaves, by_kind); }) &&
      are_distinct(labels_from(all, by_kind)))
    return labels_from(all, by_kind);
  std::vector<std::string> labels = labels_from(all, by_difference);
  if (are_distinct(labels)) return labels;
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] += " (" + std::to_string(i + 1) + ")";
  return labels;
}

}  // namespace fabricheck
