#include "sim/analysis/counts.hpp"

#include <fmt/format.h>

#include "common/tolerances.hpp"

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

std::vector<std::string> check_distances(const std::optional<Distances>& distances, const Sizing& sizing) {
  std::vector<std::string> findings;
  if (!distances) return findings;
  for (const auto& [name, found] :
       {std::pair("diameter", real(distances->diameter)), std::pair("mean_distance", distances->mean.value_or(0))}) {
    const double promised = as_number(value_of(sizing.figures, name)).value_or(found);
    if (std::fabs(found - promised) > tolerance::long_sum * promised)
      findings.push_back(
          fmt::format("{} is {} on the graph and {} by the formula: this is a defect", name, found, promised));
  }
  return findings;
}

}  // namespace fabricheck
