// A real cluster, from a dump: named, ordered and sorted into tiers.
#pragma once

#include "topology/fabric_builder.hpp"
#include "topology/families/imported/inventory.hpp"
#include "topology/families/imported/spec.hpp"

namespace fabricheck {

struct ImportedFabric {
  struct Cable {
    std::array<Socket, 2> ends;
    Tier tier;
    CableSpeed speed;
    std::size_t line;
    std::optional<Medium> medium;  // if the file tells
    bool is_internal;              // between the chips of a director
    std::optional<Duration> latency;
  };

  [[nodiscard]] bool has_latencies() const {
    return std::ranges::any_of(cables, [](const Cable& cable) { return cable.latency.has_value(); });
  }

  FabricIdentities identities;
  std::vector<std::uint32_t> first_endpoints;  // of each server, and then the number of endpoints
  std::vector<Role> roles;                     // of the switches
  std::vector<Cable> cables;
  std::map<Tier, Medium> media;  // the commonest of each tier, if the file tells
  std::string no_speeds;         // says so after its place, if the file has no column for them
  Count nameless_adapters = 0;   // those whose server the file does not tell
  Count commonest_ports = 0;
  // The highest port that each role uses, of the switches whose ports the file does not give.
  std::map<Role, Count> role_ports;
  bool tiers_differ_in_speed = false;  // then so may the ports of each role
  bool has_chosen_adapters = false;
  std::vector<std::uint32_t> rails;   // by endpoint; empty unless there are isolated rails
  std::vector<std::string> findings;  // on what was left out or inferred
  std::vector<std::string> notes;     // on what may be a slip in the file
};

// `adapters` are shell patterns for those that serve accelerators. If there are none, all do. Adapter j of
// each server must be on plane j mod `planes`.
ImportedFabric read_imported_fabric(LineReader& reader, const std::vector<std::string>& adapters = {},
                                    Count planes = 1);

// `neighbours` and `endpoints` go by switch.
std::vector<Role> infer_roles(const std::vector<std::vector<std::uint32_t>>& neighbours,
                              const std::vector<std::uint32_t>& endpoints);

// Completes the spec of an import from the text of its file.
LoadedFiles load_imported(FabricSpec& spec, LineReader& reader, const IsGiven& is_given);

// Adapters that may serve no accelerator, and servers that have an unusual number of them.
std::vector<std::string> survey_adapters(const ImportedFabric& imported, const Fabric& fabric);

// The bandwidth of a switch's cables downwards, and of its others.
std::pair<double, double> gbps_down_and_up(const Fabric& fabric, VertexId vertex);

}  // namespace fabricheck
