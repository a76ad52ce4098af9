// What a user says of a fat tree or a rail-optimised fabric, beyond its servers and switches.
#pragma once

#include <optional>

#include "common/arithmetic.hpp"
#include "common/names.hpp"

namespace fabricheck {

enum class Rounding { up, down };
enum class Wiring { even, minimal };
inline constexpr auto rounding_names = std::to_array<Named<Rounding>>({{Rounding::up, "up"}, {Rounding::down, "down"}});
inline constexpr auto wiring_names =
    std::to_array<Named<Wiring>>({{Wiring::even, "even"}, {Wiring::minimal, "minimal"}});

// The cables of each switch of one role, where the user gives them.
struct CableCounts {
  std::optional<Count> down{}, up{};
};

struct TreeSpec {
  Count servers = 1;
  std::optional<Count> tiers;  // the fewest that suffice, if empty
  double leaf_oversubscription = 1;
  double spine_oversubscription = 1;
  CableCounts leaf{}, spine{}, core{};
  Rounding rounding = Rounding::up;
  Wiring wiring = Wiring::even;
  bool has_rails = false;  // each leaf serves one port number of the servers
  bool isolated_rails = false;
};

}  // namespace fabricheck
