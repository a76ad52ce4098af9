// A model of switch, and how many cables of each speed it can take.
#pragma once

#include <string>

#include "topology/spec.hpp"

namespace fabricheck {

struct SwitchModel {
  Role role = Role::router;  // whose keys describe it
  Count ports = 1;
  Bandwidth port_speed;

  // Its ports run at the speed of its fastest cable, unless the spec gives another.
  static SwitchModel of(const FabricSpec& spec, Role role, Bandwidth fastest_cable);

  // The cables that it can take if all have this speed, after breaking out or joining its ports. It may be 0.
  [[nodiscard]] double radix_at(Bandwidth speed) const;

  // The same, but it throws unless that is from 1 to `max_radix`.
  [[nodiscard]] Count require_radix(const FabricSpec& spec, Bandwidth speed) const;

  [[nodiscard]] Bandwidth throughput() const { return {real(ports) * port_speed.bytes_per_second}; }

  // The section of the spec that describes it, for messages.
  [[nodiscard]] std::string key(const FabricSpec& spec) const;

  // Gives a phrase such as "64 ports of 800 Gb/s".
  [[nodiscard]] std::string description() const;
};

// Gives a phrase such as "radix 64 at 400 Gb/s".
std::string describe_radix(Count radix, Bandwidth link_speed);

}  // namespace fabricheck
