// Named variants: an axis of a sweep whose values are sets of keys.
#pragma once

#include <string>
#include <vector>

#include "common/config/node.hpp"

namespace fabricheck {

struct Variant {
  std::string name;
  std::vector<Entry> settings;  // each a whole key path and its value
};

// Whether the entry under `sweep` is a name that is no key, with a map of maps.
bool names_variants(const Entry& axis);

// A nested map is taken apart, so that a variant changes only the keys that it gives. Throws if one is unknown.
std::vector<Variant> read_variants(const Entry& axis);

// Throws, with the nearest key, unless a sweep may set this one.
void require_sweepable(const std::string& path);

}  // namespace fabricheck
