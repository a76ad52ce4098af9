// What a user asks for: the description of a fabric, as plain values.
#pragma once

#include <any>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/grid.hpp"
#include "common/units.hpp"
#include "topology/kinds.hpp"

namespace fabricheck {

inline constexpr Count max_sized_endpoints = Count{1} << 40U;
inline constexpr Count max_graph_endpoints = Count{1} << 24U;
inline constexpr Count max_graph_cables = Count{1} << 27U;
inline constexpr Count max_radix = Count{1} << 24U;

struct ServerShape {
  Count accelerators = 1;
  Count ports = 1;  // a multiple of the accelerators, or fewer where they share

  [[nodiscard]] double ports_per_accelerator() const { return real(ports) / real(accelerators); }
};

struct ScaleUp {
  Bandwidth bandwidth;
  Duration latency;
  std::optional<Count> domain{};  // the accelerators on one scale-up switch; those of one server, if empty
};

struct CableSpec {
  Medium medium = Medium::copper;
  Duration latency;
  std::optional<Bandwidth> speed{};  // that of the tier below, if empty
};

struct SwitchSpec {
  Count ports = 1;
  Duration latency{};
  std::optional<Bandwidth> port_speed{};  // that of its fastest cable, if empty
  std::optional<Power> power{};           // by its throughput, if empty
};

// Where the switches of one role differ from the default.
struct SwitchOverrides {
  std::optional<Count> ports{};
  std::optional<Duration> latency{};
  std::optional<Bandwidth> port_speed{};
  std::optional<Power> power{};
};

struct Price {
  std::string item;                // its key under `fabric.prices`
  std::optional<Bandwidth> speed;  // every speed, if empty
  double each = 0;
};

class Family;

// The defaults are those of the keys, in topology/keys/.
struct FabricSpec {
  const Family* family = nullptr;
  std::string kind;     // which of the family's names the user chose
  std::any parameters;  // a struct that only the family knows
  ServerShape server;
  Count planes = 1;      // it divides the ports of an accelerator
  Bandwidth link_speed;  // of the endpoints' cables
  double efficiency = 1;
  Duration nic_latency;
  SwitchSpec default_switch;
  std::map<Role, SwitchOverrides> switch_overrides;
  std::optional<ScaleUp> scale_up;
  std::map<Tier, CableSpec> cables;
  std::optional<Power> module_power, aoc_end_power;  // by speed, if empty
  std::vector<Price> prices;
  Grid coordinates{};                  // of the accelerators of a torus; no dimensions in any other fabric
  std::optional<Kinds> found_kinds{};  // where its file has only some of the family's

  // Both ask the family.
  [[nodiscard]] Kinds kinds() const;
  [[nodiscard]] bool is_from_file() const;

  [[nodiscard]] CableSpec cable(Tier tier) const {
    const auto found = cables.find(tier);
    return found != cables.end() ? found->second : CableSpec{tier->medium, {}};
  }

  // The speed that was given to this tier or one below it. That of the endpoints' cables does not count.
  [[nodiscard]] std::optional<Bandwidth> own_speed(Tier tier) const {
    return tier == Tier::endpoint || cable(tier).speed ? cable(tier).speed : own_speed(tier.below());
  }
  [[nodiscard]] Bandwidth speed(Tier tier) const { return own_speed(tier).value_or(link_speed); }

  [[nodiscard]] SwitchSpec switch_of(Role role) const {
    if (!switch_overrides.contains(role)) return default_switch;
    const SwitchOverrides& own = switch_overrides.at(role);
    return {own.ports.value_or(default_switch.ports), own.latency.value_or(default_switch.latency),
            own.port_speed ? own.port_speed : default_switch.port_speed, own.power ? own.power : default_switch.power};
  }

  // The speed of all the ports of an accelerator, as sold.
  [[nodiscard]] Bandwidth line_rate() const { return {server.ports_per_accelerator() * link_speed.bytes_per_second}; }

  // The accelerators of one scale-up domain.
  [[nodiscard]] Count domain_size() const {
    return scale_up && scale_up->domain ? *scale_up->domain : server.accelerators;
  }
};

}  // namespace fabricheck
