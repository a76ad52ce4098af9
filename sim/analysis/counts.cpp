#include "sim/analysis/counts.hpp"

#include <fmt/format.h>

namespace fabricheck {

CountsCheck check_counts(const Parts& census, const Sizing& sizing, const FabricSpec& spec) {
  const Parts expected = sizing.expected.value_or(sizing.formula);
  if (census == sizing.formula) return {Verdict::match, {}};
  if (census == expected) return {Verdict::explained, sizing.why_even_differs};

  CountsCheck check{Verdict::mismatch, {"the graph is not what its wiring rule describes: this is a defect"}};
  const Record wanted = parts_record(expected, spec);
  for (const Field& field : parts_record(census, spec)) {
    if (field.value == value_of(wanted, field.name)) continue;
    check.findings.push_back(fmt::format("{} is {} on the graph and {} by the rule", field.name, csv_cell(field.value),
                                         csv_cell(value_of(wanted, field.name))));
  }
  return check;
}

}  // namespace fabricheck
