// An experiment before it has types: an immutable tree that remembers where each part was written. Changed copies
// share what they have in common, which keeps aliases and the points of a sweep cheap.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fabricheck {

struct Place {
  std::shared_ptr<const std::string> source;  // a file, or a command-line option
  std::uint32_t line = 0;                     // 0 if the source has no lines
  bool is_file = false;
  bool is_frozen = false;  // its file names are absolute already, and are taken as they stand

  [[nodiscard]] std::string text() const;
};

struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Entry {
  std::string key;  // empty in a list
  Place place;
  NodePtr value;
};

struct Node {
  // A parser makes every scalar `text`. The reader's resolved copy knows numbers and flags.
  enum class Kind : std::uint8_t { null, text, number, flag, list, map };

  Kind kind = Kind::null;
  std::string text;
  std::vector<Entry> entries;

  [[nodiscard]] bool is_scalar() const { return kind == Kind::text || kind == Kind::number || kind == Kind::flag; }

  // A map's key, or a list's index. Null if there is none.
  [[nodiscard]] const Entry* find(std::string_view key) const;
};

NodePtr make_scalar(std::string text, Node::Kind kind = Node::Kind::text);
NodePtr make_empty(Node::Kind kind);

// A copy with `value` at a path such as "faults.0.cables". Missing maps are made, and a null value removes the key.
// What follows "sweep." is one key, since an axis is named by a path.
NodePtr with_value(const NodePtr& root, std::string_view path, const NodePtr& value, const Place& place);

// Maps merge key by key, also into a short form, and by index into a list. Anything else in `over` replaces what `base`
// has.
NodePtr merged(const NodePtr& base, const NodePtr& over);

// On one line, as YAML.
std::string to_flow_text(const Node& node);

}  // namespace fabricheck
