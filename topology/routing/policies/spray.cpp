// Spray: one flow, split evenly at each hop over the live links of equal cost.
#include "topology/routing/spread.hpp"

namespace fabricheck {

PolicyInfo spray_policy() {
  return {.name = "spray",
          .make = make_policy<MinimalSpread<Spreader::Split::evenly>>,
          .splits_flows = true,
          .per_packet = {true}};
}

}  // namespace fabricheck
