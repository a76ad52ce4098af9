// Finds the commas of a YAML list that may be part of a number, as in [512, 1,024] or [1,5GB]. A comma between digits
// is refused if the list's other commas have a blank, or if what follows it has a unit or a leading zero, unless
// it cannot well be part of a number, as in [8,64,512,4KiB] or [1024,2048, 4096].
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/config/node.hpp"

namespace fabricheck {

class ListCommas {
 public:
  // For each item but the first, which starts at `text[start]`.
  void add(std::string_view text, std::size_t start, const Node& previous, const Place& place);

  // About the first comma that is refused, with its place.
  [[nodiscard]] std::optional<std::string> error() const;

 private:
  struct Suspect {
    std::string before, after;  // the comma
    bool may_group = false;     // three digits follow it
    Place place;
  };

  bool has_blanks_ = false;
  std::size_t run_end_ = 0;  // in the text, of the last numbers that bare commas join
  bool run_is_items_ = false;
  std::optional<Suspect> first_, first_with_unit_or_zero_;
};

}  // namespace fabricheck
