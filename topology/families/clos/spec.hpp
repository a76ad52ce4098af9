// What a user says of a fat tree or a rail-optimised fabric, beyond its servers and switches.
#pragma once

#include <optional>

#include "topology/shape.hpp"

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

  [[nodiscard]] std::string_view kind() const { return has_rails ? "rail-optimised" : "fat-tree"; }
  static bool has_tier(Tier tier) { return tier != Tier::local && tier != Tier::global; }
  [[nodiscard]] Sizing size(const FabricSpec& spec) const;
  [[nodiscard]] Fabric build(const FabricSpec& spec) const;
  [[nodiscard]] std::unique_ptr<Paths> paths(const Fabric& fabric) const;
};

}  // namespace fabricheck
