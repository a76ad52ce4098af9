// What a short form stands for. Whatever changes or looks up a part of a key asks here first, so that `--set`,
// `extends` and the axes of a sweep all keep the other parts.
#pragma once

#include <string_view>

#include "common/config/node.hpp"

namespace fabricheck {

// `value` stands at `path`, and may be null. The result is the list or map in which its `part` belongs: a list of one
// for an index into a lone value, and a map for `oversubscription: 3` or `seed: 7`. A list or map is its own long form,
// and any other value gives an empty map.
Node long_form(std::string_view path, const NodePtr& value, std::string_view part, const Place& place);

// The value at a path, through any short forms on the way. Null if there is none.
NodePtr value_at(const NodePtr& root, std::string_view path);

// Whether a step of a key path numbers an item of a list.
bool is_index(std::string_view step);

}  // namespace fabricheck
