// What the families share in which every switch has endpoints and the same cables.
#pragma once

#include "topology/fabric_builder.hpp"
#include "topology/keys/fabric_keys.hpp"

namespace fabricheck {

std::vector<Count> read_dimensions(KeyReader& keys);

// The closed forms of one plane.
struct DirectShape {
  Count switches, endpoints_per_switch;
  std::map<Tier, Count> cables_per_switch;
  Count diameter;
  double mean_distance;
  Bandwidth bisection;        // of the cables between switches
  Duration cables_on_path{};  // of those on the longest path
  std::string description{};
};

// Reads the hardware. A switch has by default the ports that it needs.
void read_direct_hardware(KeyReader& keys, FabricSpec& spec, Count ports_needed);

// Throws if the switches have too few ports.
Sizing size_direct(const DirectShape& shape, const FabricSpec& spec);

// Wires every plane alike. A switch's ports go to its endpoints, and then to its cables in the order of `join`.
class DirectWiring {
 public:
  DirectWiring(const FabricSpec& spec, Count endpoints_per_switch, const FabricTraits& traits);

  void join(Count a, Count b, Tier tier);
  Fabric finish() && { return std::move(builder_).finish(); }

 private:
  Socket take_port(Count number) { return {switches_[number].vertex, ++switches_[number].port}; }

  Count in_plane_;
  FabricBuilder builder_;
  std::vector<Socket> switches_;  // each with its last port
};

}  // namespace fabricheck
