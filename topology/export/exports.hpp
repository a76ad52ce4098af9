// The network, without its scale-up links, as other tools read it.
#pragma once

#include <array>
#include <string_view>

#include "common/files.hpp"
#include "topology/network.hpp"

namespace fabricheck {

void write_cables(const Network& network, OutputFile& file);
void write_parts(const Network& network, OutputFile& file);
void write_graphml(const Network& network, OutputFile& file);
void write_dot(const Network& network, OutputFile& file);
void write_ibnetdiscover(const Network& network, OutputFile& file);
void write_slurm_topology(const Network& network, OutputFile& file);

inline bool has_cable_latencies(const Fabric& fabric) {
  return std::ranges::any_of(fabric.link_classes(), [](const LinkClass& own) { return own.cable_latency.seconds > 0; });
}

struct ExportFormat {
  std::string_view name;
  void (*write)(const Network& network, OutputFile& file);
};

inline constexpr std::array<ExportFormat, 6> fabric_exports{{{"cables", write_cables},
                                                             {"graphml", write_graphml},
                                                             {"dot", write_dot},
                                                             {"ibnetdiscover", write_ibnetdiscover},
                                                             {"slurm", write_slurm_topology},
                                                             {"parts", write_parts}}};

}  // namespace fabricheck
