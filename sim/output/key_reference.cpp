// The reference page of an experiment's keys, docs/keys.md, from their declarations.
#include <fmt/format.h>

#include "common/config/keys.hpp"
#include "common/text.hpp"
#include "sim/output/formats.hpp"

namespace fabricheck {
namespace {

std::string takes_cell(const Key& key) {
  std::string one(name_in(key_type_names, key.type));
  if (key.type == KeyType::choice && !key.is_from_catalogue) one = "`" + join(key.choices, "`, `") + "`";
  if (key.most != INT64_MAX) one += " up to " + format_count(key.most);
  if (key.type == KeyType::count && !key.choices.empty()) one += ", or `" + join(key.choices, "`, `") + "`";
  return key.is_list ? "list of " + one + (one.ends_with('`') ? "" : "s") : one;
}

}  // namespace

std::string key_reference() {
  std::string page =
      "# Keys\n\nEvery key of an [experiment](experiments.md), as `fabricheck schema --markdown` prints them. A dot "
      "stands for a\n"
      "nested map, and a single value may stand for a list of one. \"Trees\" are fat trees and rail-optimised "
      "fabrics.\n";
  for (const KeySection& section : key_sections()) {
    page += fmt::format("\n## {}\n\n| Key | Takes | Default | Applies to | Meaning |\n|---|---|---|---|---|\n",
                        section.title);
    for (const Key& key : section.keys) {
      std::vector<std::string> defaults;
      if (key.is_required) defaults.emplace_back("required");
      if (!key.default_text.empty()) defaults.push_back(fmt::format("`{}`", key.default_text));
      if (!key.default_note.empty()) defaults.emplace_back(key.default_note);
      page += fmt::format("| `{}` | {} | {} | {} | {}{} |\n", key.path, takes_cell(key), join(defaults, "; "),
                          key.applies_to.empty() ? "all" : key.applies_to, key.meaning,
                          key.link.empty() ? "" : fmt::format(" ([more]({}))", key.link));
    }
  }
  return page;
}

}  // namespace fabricheck
