#include "sim/execute/closed_form.hpp"

#include "common/invariant.hpp"

namespace fabricheck {

void ClosedForm::run(std::span<Moment> members, const Moment& last_entry) {
  ++runs;
  if (edges.empty()) {
    std::ranges::fill(members,
                      Moment{last_entry.time + own_time[ReferenceTimes::alone], last_entry.reference + own_time});
    return;
  }
  FABRICHECK_ASSERT(edges.size() == members.size());
  const auto end_of_edge = [this](std::size_t edge, const Moment& from, const Moment& to) {
    return Moment{std::max(from.time, to.time) + edges[edge][ReferenceTimes::alone],
                  later(from.reference, to.reference) + edges[edge]};
  };
  const std::size_t last = members.size() - 1;
  for (const auto& [steps, reducing] : phases) {
    for (std::uint32_t step = 0; step < steps; ++step) {
      const Moment closing = end_of_edge(last, members[last], members[0]);
      Moment received = closing;
      for (std::size_t rank = 0; rank <= last; ++rank) {
        const Moment sent = rank == last ? closing : end_of_edge(rank, members[rank], members[rank + 1]);
        members[rank] = {std::max(received.time, sent.time) + reducing,
                         later(received.reference, sent.reference) + ReferenceTimes::all(reducing)};
        received = sent;
      }
    }
  }
}

}  // namespace fabricheck
