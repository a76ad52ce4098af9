#include "common/config/axis_checks.hpp"

#include <fmt/format.h>

#include "common/config/keys.hpp"
#include "common/config/variants.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

std::string on_axis(const Entry& entry, const std::string& path, std::string_view why) {
  return fmt::format("{}: sweep: {}: {}", entry.place.text(), printable(path), why);
}

void check_spellings(const Entry& entry, const std::string& path, std::vector<std::string>& errors) {
  const Key* key = find_key(path);
  if (key == nullptr) return;
  for (const Entry& part : entry.value->entries) {
    const bool is_of_this_key = part.key.empty() || part.key == "from" || part.key == "to" || part.key == "step";
    // A price's speed, such as 1.6T, is one step of the path.
    check_spellings(part, is_of_this_key ? path : path + "." + replace_all(part.key, ".", "_"), errors);
  }
  try {
    if (entry.value->is_scalar() && key->check != nullptr) key->check(entry.value->text);
  } catch (const Error& error) {
    errors.push_back(on_axis(entry, path, error.what()));
  }
}

}  // namespace

std::vector<std::string> ambiguities_of(const Entry& axis) {
  std::vector<std::string> errors;
  if (names_variants(axis)) {
    for (const Variant& variant : read_variants(axis)) {
      for (const Entry& setting : variant.settings) check_spellings(setting, setting.key, errors);
    }
  } else if (find_key(axis.key)->type == KeyType::speed && axis.value->text.find(',') != std::string::npos) {
    errors.push_back(on_axis(
        axis, axis.key,
        in_quotes(axis.value->text) + " is ambiguous; write decimals with a point, and a list as in [200G, 400G]"));
  } else {
    check_spellings(axis, axis.key, errors);
  }
  return errors;
}

}  // namespace fabricheck
