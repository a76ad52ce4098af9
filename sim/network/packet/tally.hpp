// What the links of a packet replay went through: the row's figures, the queues over time, and the audit.
#pragma once

#include "sim/network/packet/hosts.hpp"

namespace fabricheck {

// The queues at even intervals. As the run goes on it doubles the interval, and drops every other sample.
class QueueSamples {
 public:
  QueueSamples(const Links& links, Picoseconds expected_end, bool keeps_them);

  // Returns when the next is due.
  Picoseconds take();

  // Those of the few switch outputs that held the most.
  [[nodiscard]] QueueHistory fullest() const;

 private:
  static constexpr std::size_t most_samples = 192;

  const Links& links_;
  Picoseconds interval_;
  bool keeps_them_;
  std::vector<std::vector<float>> samples_;  // each in the order of `Links::with_queues`, as far as that went
};

// Fills in the counts and the fullest links, and gives each link's own.
LinkQueues tally_links(const Links& links, Picoseconds now, PacketSummary& summary);

// Replaces the bytes and the busy times of the flow model's loads.
void tally_loads(const Links& links, LinkLoads& loads);

// The first thing that is wrong with a network that has drained, or nothing.
std::string audit_packets(const Links& links, const Hosts& hosts);

}  // namespace fabricheck
