// The keys under `fabric`, and the parts of their reader that the families share.
#pragma once

#include "common/config/declaration.hpp"
#include "common/ids.hpp"
#include "topology/family.hpp"

namespace fabricheck {

FabricSpec read_fabric(KeyReader& keys);
std::vector<KeySection> fabric_sections(const Families& families = family_catalogue());

inline constexpr std::string_view designed = "every kind but torus, graph and imported";

ServerShape read_servers(KeyReader& keys);
Count read_endpoints_per_switch(KeyReader& keys);  // where it is required

// The family's roles may each have a model and a price of their own, and so may the `other_models`.
void read_hardware(KeyReader& keys, FabricSpec& spec, const std::vector<Role>& other_models = {});

// The parts of `read_hardware`.
void read_switches(KeyReader& keys, FabricSpec& spec, const std::vector<Role>& models);
std::vector<Price> read_prices(KeyReader& keys, const std::vector<Role>& models);
KeySection switch_section(const Kinds& kinds);
KeySection price_section(const Kinds& kinds);

}  // namespace fabricheck
