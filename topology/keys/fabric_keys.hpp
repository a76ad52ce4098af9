// The keys under `fabric`, and the parts of their reader that the families share.
#pragma once

#include "common/config/declaration.hpp"
#include "common/ids.hpp"
#include "topology/spec.hpp"

namespace fabricheck {

FabricSpec read_fabric(KeyReader& keys);
std::vector<KeySection> fabric_sections();

// A family's reader sets the shape, and calls `read_servers` and `read_hardware` as it needs them.
struct FamilyKeys {
  std::vector<std::string> kinds;
  void (*read)(KeyReader& keys, std::string_view kind, FabricSpec& spec);
  KeySection section;
};
FamilyKeys clos_keys();
FamilyKeys dragonfly_keys();
FamilyKeys imported_keys();

// Whether the family can have leaves, spines or cores, which may then have a model and a price of their own.
using HasRole = std::function<bool(Role)>;
inline bool has_every_role(Role /*role*/) { return true; }

inline constexpr std::string_view designed = "every kind but imported";

ServerShape read_servers(KeyReader& keys);
void read_hardware(KeyReader& keys, FabricSpec& spec, const HasRole& has_role = has_every_role);

// The parts of `read_hardware`.
void read_switches(KeyReader& keys, FabricSpec& spec, const HasRole& has_role);
std::vector<Price> read_prices(KeyReader& keys, const HasRole& has_role);
KeySection switch_section();
KeySection price_section();

}  // namespace fabricheck
