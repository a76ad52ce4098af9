#include "sim/analysis/claims.hpp"

#include <cmath>

#include "common/tolerances.hpp"
#include "sim/analysis/row.hpp"

namespace fabricheck {

std::optional<double> ClaimCheck::error() const { return ours && value ? relative_error(*ours, *value) : std::nullopt; }

std::optional<bool> ClaimCheck::holds() const {
  if (is_saturated && claim.within) return false;
  if (!ours || !value || !claim.within) return std::nullopt;
  return std::fabs(*ours - *value) <= (*claim.within + tolerance::rounding) * std::fabs(*value);
}

}  // namespace fabricheck
