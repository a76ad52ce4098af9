// Valiant's detours, which the valiant and ugal policies take: minimally to an intermediate, and minimally on. In a
// dragonfly of three groups or more the intermediates are the third groups, and there is no detour within a group.
// Elsewhere they are all the switches with endpoints, a flow's own two included, and there is none within a switch.
#pragma once

#include "topology/routing/spread.hpp"

namespace fabricheck {

class Intermediates {
 public:
  explicit Intermediates(const Network& network);

  [[nodiscard]] bool are_groups() const { return groups_ > 2; }

  // How many there are between two switches, live or not.
  [[nodiscard]] std::uint32_t count(VertexId from, VertexId to) const;

  // The first of them, bound for one of their third groups.
  [[nodiscard]] Position by_group(VertexId from, VertexId to, std::uint32_t number) const;

  // An endpoint of each switch that live cables join to this one.
  [[nodiscard]] const std::vector<EndpointId>& joined_to(VertexId a_switch) const {
    return by_piece_[piece_of_[fabric_.switch_index(a_switch)]];
  }

 private:
  const Fabric& fabric_;
  std::uint32_t groups_;
  std::vector<std::uint32_t> piece_of_;  // by switch
  std::vector<std::vector<EndpointId>> by_piece_;
};

// A policy that may send a whole flow on a detour, drawn once for each pair of ranks. The first switch decides.
class DetourPolicy : public HopPolicy {
 public:
  DetourPolicy(const Network& network, const RoutingSpec& spec);

  bool can_arrive(RouteState& route) override;
  NextHop select(RouteState& route, RouteHeader& header, const Congestion& congestion) override;

 protected:
  // The header of the minimal path, if there is no live detour.
  [[nodiscard]] RouteHeader detour(RouteState& route) const;

 private:
  Intermediates intermediates_;
  std::uint64_t seed_;
};

// A policy that splits a flow evenly over its live intermediates. Each half is split as `Spreader::Split::in_order`
// says.
class DetourSpread : public Policy {
 public:
  DetourSpread(const Network& network, const RoutingSpec& spec);

  bool can_arrive(RouteState& route) override;
  void extend(RouteState& route, const Congestion& congestion, Path& path) override;

 protected:
  // Each result holds until the next call of the same function.
  const Spread& detours(RouteState& route);
  const Spread& minimal(RouteState& route);

  Spreader spreader;

 private:
  // The first halves of all the detours from one switch, or the second halves of those to it.
  struct Halves : Spread {
    std::vector<double> latencies{};  // by intermediate
  };

  std::vector<Position> live_thirds(RouteState& route) const;
  double add_minimal(VertexId from, EndpointId to, double share);
  Spread by_switches(RouteState& route);

  const Network& network_;
  Intermediates intermediates_;
  std::unique_ptr<Paths> paths_, live_paths_;  // the family's, and those for pairs that have lost all of them
  RouteState half_;
  SpreadCache<Spread> detours_, minimal_;
  SpreadCache<Halves> first_halves_, second_halves_;
};

}  // namespace fabricheck
