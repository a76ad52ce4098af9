// What a user asks for: the description of a fabric, as plain values.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/units.hpp"
#include "topology/families/clos/spec.hpp"
#include "topology/families/dragonfly/spec.hpp"
#include "topology/families/imported/spec.hpp"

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

// One alternative for each family. topology/shape.hpp says what each must offer.
using FabricShape = std::variant<TreeSpec, DragonflySpec, ImportedSpec>;

// The defaults are those of the keys, in sim/experiment/sections/.
struct FabricSpec {
  FabricShape shape;
  ServerShape server;
  Count planes = 1;      // it divides the ports of an accelerator
  Bandwidth link_speed;  // of the endpoints' cables
  double efficiency = 1;
  Duration nic_latency;
  SwitchSpec default_switch;
  std::map<Role, SwitchOverrides> switch_overrides;
  std::optional<ScaleUp> scale_up;
  std::array<CableSpec, network_tiers.size()> cables{};
  std::optional<Power> module_power, aoc_end_power;  // by speed, if empty
  std::vector<Price> prices;

  [[nodiscard]] std::string_view kind() const {
    return std::visit([](const auto& own) { return own.kind(); }, shape);
  }
  [[nodiscard]] bool has_tier(Tier tier) const {
    return std::visit([tier](const auto& own) { return own.has_tier(tier); }, shape);
  }
  [[nodiscard]] bool is_from_file() const {
    return std::visit([]<class Shape>(const Shape&) { return ReadFromFile<Shape>; }, shape);
  }
  [[nodiscard]] const CableSpec& cable(Tier tier) const { return cables.at(static_cast<std::size_t>(tier)); }

  // What this tier or one below it was given, the endpoints' apart.
  [[nodiscard]] std::optional<Bandwidth> own_speed(Tier tier) const {
    return tier == Tier::endpoint || cable(tier).speed ? cable(tier).speed : own_speed(tier_below(tier));
  }
  [[nodiscard]] Bandwidth speed(Tier tier) const { return own_speed(tier).value_or(link_speed); }

  [[nodiscard]] SwitchSpec switch_of(Role role) const {
    if (!switch_overrides.contains(role)) return default_switch;
    const SwitchOverrides& own = switch_overrides.at(role);
    return {own.ports.value_or(default_switch.ports), own.latency.value_or(default_switch.latency),
            own.port_speed ? own.port_speed : default_switch.port_speed, own.power ? own.power : default_switch.power};
  }

  // Of an accelerator's ports, as sold.
  [[nodiscard]] Bandwidth line_rate() const { return {server.ports_per_accelerator() * link_speed.bytes_per_second}; }

  // In accelerators.
  [[nodiscard]] Count domain_size() const {
    return scale_up && scale_up->domain ? *scale_up->domain : server.accelerators;
  }
};

}  // namespace fabricheck
