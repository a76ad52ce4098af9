#include "common/table/json.hpp"

#include <istream>

#include "common/error.hpp"
#include "common/version.hpp"

namespace fabricheck {

Json json_of(const Value& value) {
  return std::visit(
      []<class T>(const T& held) -> Json {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return nullptr;
        } else {
          return held;
        }
      },
      value);
}

Json json_of(const Record& record) {
  Json object = Json::object();
  auto& fields = object.get_ref<Json::object_t&>();
  fields.reserve(record.size());
  for (const Field& field : record) fields.emplace_back(field.name, json_of(field.value));
  return object;
}

Json json_of(const Node& node) {
  if (node.kind == Node::Kind::null) return nullptr;
  if (node.kind == Node::Kind::text) return node.text;
  if (node.is_scalar()) return Json::parse(node.text);
  Json json = node.kind == Node::Kind::map ? Json::object() : Json::array();
  for (const Entry& entry : node.entries)
    (json.is_object() ? json[entry.key] : json.emplace_back()) = json_of(*entry.value);
  return json;
}

Record record_of(const Json& object) {
  Record record;
  record.reserve(object.size());
  for (const auto& [name, json] : object.get_ref<const Json::object_t&>()) {
    Value& value = record.emplace_back(Field{name, {}}).value;
    if (json.is_boolean()) value = json.get<bool>();
    if (json.is_number())
      value = json.is_number_unsigned() ? Value(json.get<std::uint64_t>()) : Value(json.get<double>());
    if (json.is_string()) value = json.get<std::string>();
  }
  return record;
}

// Copying or printing JSON recurses, so depth is limited here.
Json parse_json(std::string_view text) {
  constexpr int max_json_levels = 128;
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    is_in_string ^= c == '"';
    if (!is_in_string) depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    if (depth > max_json_levels) throw bad_input("the JSON is nested past the limit of 128 levels");
  }
  return Json::parse(text);
}

Json parse_json(std::istream& stream) { return parse_json(std::string(std::istreambuf_iterator<char>(stream), {})); }

Json new_output() { return {{"schema", output_schema}, {"version", program_version()}}; }

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace fabricheck
