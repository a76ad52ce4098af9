// What a user says of NCCL and its hardware, and what the model of NCCL chooses.
#pragma once

#include <optional>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/names.hpp"

namespace fabricheck {

enum class Gpu : std::uint8_t { volta, ampere, hopper, blackwell };
enum class Transport : std::uint8_t { infiniband, roce, slingshot, efa, tcp_offload };
enum class NcclAlgorithm : std::uint8_t { ring, tree, nvls };
enum class NcclProtocol : std::uint8_t { ll, ll128, simple };

inline constexpr auto gpu_names = std::to_array<Named<Gpu>>({{Gpu::volta, "v100"},
                                                             {Gpu::ampere, "a100"},
                                                             {Gpu::hopper, "h100"},
                                                             {Gpu::hopper, "h200"},
                                                             {Gpu::hopper, "gh200"},
                                                             {Gpu::blackwell, "b200"}});
inline constexpr auto transport_names = std::to_array<Named<Transport>>({{Transport::infiniband, "infiniband"},
                                                                         {Transport::roce, "roce"},
                                                                         {Transport::slingshot, "slingshot"},
                                                                         {Transport::efa, "efa"},
                                                                         {Transport::tcp_offload, "tcp-offload"}});
inline constexpr auto nccl_algorithm_names = std::to_array<Named<NcclAlgorithm>>(
    {{NcclAlgorithm::ring, "ring"}, {NcclAlgorithm::tree, "tree"}, {NcclAlgorithm::nvls, "nvls"}});
inline constexpr auto nccl_protocol_names = std::to_array<Named<NcclProtocol>>(
    {{NcclProtocol::ll, "ll"}, {NcclProtocol::ll128, "ll128"}, {NcclProtocol::simple, "simple"}});
constexpr std::string_view name_of(NcclAlgorithm value) { return name_in(nccl_algorithm_names, value); }
constexpr std::string_view name_of(NcclProtocol value) { return name_in(nccl_protocol_names, value); }

// Corrections for one cluster, which `calibrate` fits.
struct NcclFactors {
  double latency = 1;  // on the latency of a network hop
  double rail = 1;     // on the rate that a rail sustains
  double ll = 1;       // on the top rate of an LL channel on a network hop
};

struct NcclSpec {
  Gpu gpu = Gpu::hopper;
  Transport transport = Transport::infiniband;
  bool has_nvswitch = true;
  std::vector<NcclAlgorithm> algorithms{};  // those that it may choose; if empty, all
  std::vector<NcclProtocol> protocols{};    // likewise, but without LL128 between servers on Slingshot
  std::optional<Count> channels{};          // the most that it may use
  std::optional<double> efficiency{};       // the part of its line rate that a rail sustains
  NcclFactors factors{};
};

struct NcclChoice {
  NcclAlgorithm algorithm = NcclAlgorithm::ring;
  NcclProtocol protocol = NcclProtocol::ll;
  Count channels = 1;
  double time = 0;
};

}  // namespace fabricheck
