// The keys of `fabric.packets`: what a fabric's switches and NICs do with packets.
#pragma once

#include "sim/network/model.hpp"

namespace fabricheck {

enum class FlowControl : std::uint8_t { credits, pfc };
enum class Switching : std::uint8_t { cut_through, store_and_forward };
enum class Queueing : std::uint8_t { voq, output_fifo, input_fifo };
enum class CongestionControl : std::uint8_t { off, dcqcn };

inline constexpr Count max_lanes = 254;

// The thresholds and the increases grow with a link's speed, unless they are given.
struct DcqcnSpec {
  std::optional<Bytes> kmin, kmax, byte_counter;
  std::optional<Bandwidth> increase, hyper_increase;
  Bandwidth min_rate;
  Duration cnp_interval, alpha_timer, rate_timer;
  double pmax = 0, g = 0;
  Count fast_steps = 0;
  bool clamps_target = false;
};

struct PacketSpec {
  Bytes mtu = 1, header = 0, buffer = 1, resume = 0;
  std::optional<Count> lanes;
  FlowControl flow_control = FlowControl::credits;
  Switching switching = Switching::cut_through;
  Queueing queues = Queueing::voq;
  CongestionControl congestion_control = CongestionControl::off;
  DcqcnSpec dcqcn;
  bool is_buffer_assumed = true;

  [[nodiscard]] Bytes full_packet() const { return mtu + header; }
};

inline const PacketSpec& packet_spec(const SimulationSpec& simulation) {
  return std::any_cast<const PacketSpec&>(simulation.parameters);
}

// Fills in the engine's keys, their reader and their description.
void add_packet_keys(EngineInfo& engine);

}  // namespace fabricheck
