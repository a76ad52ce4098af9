// The virtual lanes that keep any routing free of deadlock.
//
// Every link has a place in one order. A packet keeps its lane while its links rise in that order, and otherwise moves
// up a lane, so that no buffers can wait for each other in a cycle. The order only decides how many lanes that takes:
//
// - A tree has the links up before the links down, so a path that never turns up again needs one lane.
// - A dragonfly has its local links before the global ones, so a packet moves up after each global link.
// - A torus in dimension order has its links by dimension and direction. Each ring has a dateline, after which a packet
//   takes a second lane until it turns, so there it moves up by two.
// - Anywhere else all links are equal, and a packet moves up at each hop, unless no path can close a cycle.
#pragma once

#include "topology/routing/policy.hpp"

namespace fabricheck {

struct LinkOrder {
  static constexpr std::uint32_t of_ports = 0;  // these links are in no cycle, and have one lane

  std::uint32_t place = of_ports;
  bool is_in_ring = false, is_dateline = false;

  auto operator<=>(const LinkOrder&) const = default;
};

class LinkOrders {
 public:
  LinkOrders(const Network& network, const PolicyInfo& policy);
  [[nodiscard]] LinkOrder of(LinkId link) const;

 private:
  const Network& network_;
  bool has_datelines_, has_cycles_;
};

// The lane on `out` of a packet that came by `in`.
inline std::uint32_t next_lane(std::uint32_t lane, const LinkOrder& in, const LinkOrder& out) {
  if (out.place == LinkOrder::of_ports) return 0;
  if (!out.is_in_ring) [[likely]]
    return lane + (out.place <= in.place ? 1U : 0U);
  const std::uint32_t dateline = out.is_dateline ? 1 : 0;
  if (out.place > in.place) return lane - lane % 2 + dateline;
  if (out.place == in.place && lane % 2 + dateline < 2) return lane + dateline;
  return lane - lane % 2 + 2 + dateline;
}

}  // namespace fabricheck
