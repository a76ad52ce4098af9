// The list of families.
#include "topology/family.hpp"

// One row for each folder here, which defines a function of that name. The reference page has them in this order.
// clang-format off
#define FABRICHECK_FAMILIES(ROW) \
  ROW(clos_family) \
  ROW(dragonfly_family) \
  ROW(torus_family) \
  ROW(hyperx_family) \
  ROW(slim_fly_family) \
  ROW(graph_family) \
  ROW(imported_family)
// clang-format on

namespace fabricheck {

#define FABRICHECK_DECLARE_FAMILY(name) const Family* name();
FABRICHECK_FAMILIES(FABRICHECK_DECLARE_FAMILY)

const Families& family_catalogue() {
#define FABRICHECK_CALL_FAMILY(name) name(),
  static const Families catalogue{FABRICHECK_FAMILIES(FABRICHECK_CALL_FAMILY)};
  return catalogue;
}

}  // namespace fabricheck
