// What a check can conclude.
#pragma once

#include "common/names.hpp"

namespace fabricheck {

enum class Verdict {
  match,      // the formula holds
  explained,  // it does not, and we can say why
  mismatch,   // a defect of fabricheck or of an engine
};

inline constexpr auto verdict_names = std::to_array<Named<Verdict>>(
    {{Verdict::match, "match"}, {Verdict::explained, "explained"}, {Verdict::mismatch, "mismatch"}});
constexpr std::string_view name_of(Verdict value) { return name_in(verdict_names, value); }

}  // namespace fabricheck
