// Follows the packets that wait for each other's buffers, to the root of a congestion tree or round a deadlock.
#pragma once

#include <map>

#include "sim/network/packet/hosts.hpp"

namespace fabricheck {

class BackPressure {
 public:
  BackPressure(const Links& links, const Hosts& hosts) : links_(links), hosts_(hosts) {}

  // Looks at the queues, unless that would be too large a part of the run's work. Throws on a deadlock.
  void sample(Picoseconds now);

  // Throws the error of a run whose packets can no longer move.
  [[noreturn]] void fail(Picoseconds now) const;

  // Names the root that most often held up the job's packets.
  void report(PacketSummary& summary) const;

 private:
  using Channel = std::pair<LinkId, LaneId>;

  // The bytes in one channel's buffer, by the channel that they wait for.
  using Waits = std::map<Channel, std::map<Channel, std::int64_t>>;

  struct Root {
    Count votes = 0, most_links = 0;
  };

  // Gives the waits, and lists the channels that have packets, each with whether some are the job's.
  Waits find_waits(std::map<Channel, bool>& queues) const;
  [[nodiscard]] bool is_held_up(const Channel& channel) const;
  [[nodiscard]] std::vector<LinkId> find_cycle(const Waits& waits) const;

  const Links& links_;
  const Hosts& hosts_;
  std::map<LinkId, Root> roots_;
  Count work_ = 0;
  bool saw_cycle_ = false;
};

}  // namespace fabricheck
