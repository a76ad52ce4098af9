// What a check can conclude.
#pragma once

#include "common/names.hpp"
#include "common/table/table.hpp"

namespace fabricheck {

enum class Verdict {
  match,      // the formula holds
  explained,  // it does not, and we can say why
  mismatch,   // a defect of fabricheck or of an engine
};

inline constexpr auto verdict_names = std::to_array<Named<Verdict>>(
    {{Verdict::match, "match"}, {Verdict::explained, "explained"}, {Verdict::mismatch, "mismatch"}});
constexpr std::string_view name_of(Verdict value) { return name_in(verdict_names, value); }

// In the colour of the verdict of that name.
inline Table::Cell verdict_cell(std::string_view name) {
  const bool is_explained = name == name_of(Verdict::explained);
  return {std::string(name), name == name_of(Verdict::match) ? Ink::green : (is_explained ? Ink::yellow : Ink::red)};
}

}  // namespace fabricheck
