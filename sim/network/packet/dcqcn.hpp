// DCQCN (Zhu and others, SIGCOMM 2015). Switches mark packets in long queues, receivers notify the senders, and those
// cut their rates and recover in steps. The timers are not events: they are caught up when a rate is needed.
#pragma once

#include <map>

#include "sim/network/packet/links.hpp"

namespace fabricheck {

using ConnectionId = std::uint32_t;

class Dcqcn {
 public:
  Dcqcn(const DcqcnSpec& spec, std::uint64_t seed);

  // Whether a packet that leaves so long a queue is marked.
  bool marks(std::int64_t queue, double link_speed);

  // A flow takes over an idle connection between its two ends, with the rate that the last flow left it.
  ConnectionId open(EndpointId source, EndpointId destination, double speed);
  void close(ConnectionId id);

  // Counts a packet, and gives the seconds until the next may start, which is 0 at full speed.
  double gap_after(ConnectionId id, std::int32_t bytes, Picoseconds now);

  // Whether the receiver answers a marked packet that arrives then.
  bool notifies(ConnectionId id, Picoseconds arrival);
  void cut_rate(ConnectionId id, Picoseconds now);

 private:
  struct Connection {
    Count ends;
    double speed, rate, target;  // bytes per second
    double alpha = 1;
    std::optional<Picoseconds> last_cut{};
    Picoseconds last_rise = 0, next_notification = 0;
    Count timer_steps = 0, byte_steps = 0, bytes = 0;  // since the last cut
  };

  void catch_up(Connection& connection, Picoseconds now) const;
  void raise_rate(Connection& connection) const;

  const DcqcnSpec& spec_;
  Picoseconds cnp_interval_, alpha_timer_, rate_timer_;
  std::uint64_t draws_;
  std::vector<Connection> connections_;
  std::multimap<Count, ConnectionId> idle_;  // by their ends
};

}  // namespace fabricheck
