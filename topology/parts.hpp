// The parts of a fabric: its endpoints, switches and cables.
#pragma once

#include <variant>
#include <vector>

#include "topology/switch_model.hpp"

namespace fabricheck {

// A parts list. As in the literature, its "links" are cables.
struct Parts {
  using Item = std::variant<Role, Tier>;  // the devices of a role, or the cables of a tier

  // Parts that are alike. An item may have several lines.
  struct Line {
    Item item;
    Count count = 0;
    Bandwidth speed{};               // of a cable, or of a device's ports
    Medium medium = Medium::copper;  // of a cable
    Role model = Role::endpoint;     // of a switch: the role whose keys describe it
    Bandwidth throughput{};          // of a switch

    [[nodiscard]] bool is_switch() const { return model != Role::endpoint; }

    static Line of_switches(Role role, const SwitchModel& model, Count count) {
      return {.item = role,
              .count = count,
              .speed = model.port_speed,
              .model = model.role,
              .throughput = model.throughput()};
    }
  };
  std::vector<Line> lines;  // in order of item and speed

  void add(const Line& more);
  void add_endpoints(const FabricSpec& spec, Count count);  // with their cables
  void add_switches(Role role, const SwitchModel& model, Count count) { add(Line::of_switches(role, model, count)); }
  void add_cables(const FabricSpec& spec, Tier tier, Count count);

  Count operator[](Item item) const;
  [[nodiscard]] Count endpoints() const { return (*this)[Role::endpoint] + (*this)[Role::built_in]; }
  [[nodiscard]] Count switches() const;
  [[nodiscard]] Count links() const;

  // Whether they have as many of each item at each speed, of whatever medium.
  bool operator==(const Parts& other) const;
};

}  // namespace fabricheck
