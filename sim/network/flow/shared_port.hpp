// The time of transfers that leave one port at once, as those of the direct all-to-all do. While some still wait out a
// longer latency, the others have the whole port, so the longest latency is not simply added to the time of the bytes.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "sim/execute/job.hpp"
#include "topology/routing/router.hpp"

namespace fabricheck {

// Equal transfers that begin together, and each drain through the port after its own latency.
class SharedPort {
 public:
  void add(double latency);
  [[nodiscard]] bool is_empty() const { return transfers_ == 0; }

  // When the transfer of this latency has ended at the latest, if each would drain alone in `draining` seconds. For the
  // last to end, that is exact.
  [[nodiscard]] double time_of(double latency, double draining) const;

 private:
  std::map<double, Count> by_latency_;
  Count transfers_ = 0;
};

// The ports of the schedules that share them. Each rank's are found when they are first needed.
class SharedPorts {
 public:
  // Gives the sender's scale-up link if `in_domain`, and otherwise its network ports.
  const SharedPort& of(const PlacedSchedule& job, Rank from, bool in_domain, Router& router);

 private:
  std::map<const PlacedSchedule*, std::vector<std::array<SharedPort, 2>>> ports_;  // then by rank
};

}  // namespace fabricheck
