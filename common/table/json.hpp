// For the few files that read or write JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "common/config/node.hpp"
#include "common/record.hpp"

namespace fabricheck {

using Json = nlohmann::ordered_json;

// The version of the output's layout. Fields are only ever added within one.
inline constexpr int output_schema = 1;

Json json_of(const Value& value);
Json json_of(const Record& record);
Json json_of(const Node& node);

// The scalar fields of an object.
Record record_of(const Json& object);

// Throws Json::exception, or an Error if the nesting is deeper than anything that we write.
Json parse_json(std::string_view text);
Json parse_json(std::istream& stream);

// With `schema` and `version`.
Json new_output();

// Bytes that are not UTF-8 are replaced. A negative indent gives one line.
std::string json_text(const Json& json, int indent = 2);

}  // namespace fabricheck
