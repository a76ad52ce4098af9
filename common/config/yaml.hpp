// From YAML text and files to a Document.
#pragma once

#include <string>
#include <vector>

#include "common/config/node.hpp"
#include "common/line_reader.hpp"

namespace fabricheck {

// A parsed experiment, and the faults that did not stop the parsing. The reader reports them with its own.
struct Document {
  NodePtr root;
  Place place;
  std::vector<std::string> errors;
  bool has_other_points = false;  // it is one point of a larger sweep
};

// `origin` names the text in messages; lines are counted if it has one. A null that was spelt out has the text "null".
Document parse_yaml(const std::string& written, const Place& origin);

// Reads a file, or standard input for "-", lays it over those that it extends, and applies each "key.path=VALUE".
Document load_document(const std::string& path, const std::vector<std::string>& overrides);
Document load_document(LineReader& reader, const std::vector<std::string>& overrides, const std::string& path = {});

// Of one --set, as in fabric.servers=64.
void apply_override(Document& document, const std::string& assignment);

}  // namespace fabricheck
