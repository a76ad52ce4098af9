#include "sim/execute/longest_chain.hpp"

#include "sim/execute/interpreter.hpp"

namespace fabricheck {

double longest_chain(const Program& program, const Cost& cost, const CollectiveTime& collective_time) {
  Interpreter interpreter(program, {});
  TimeQueue arrivals;
  for (double now = 0;;) {
    while (arrivals.next_time() <= end_of_instant(now))
      arrivals.pop([&](QueueId queue) { interpreter.end_send(queue); });
    interpreter.advance(now);
    for (const QueueId queue : interpreter.heads) {
      const QueuedSend send = interpreter.head_of(queue);
      arrivals.push(std::max(now, send.since + cost.alpha) + real(send.bytes) / cost.beta, queue);
    }
    for (const Entrant& entrant : interpreter.entrants) {
      const std::span<const ActivityId> members = interpreter.gather(entrant);
      const double end = members.empty() ? never : now + collective_time(entrant.seat.group, entrant.call);
      for (const ActivityId member : members) interpreter.end_collective(member, end, {});
    }
    interpreter.heads.clear();
    interpreter.entrants.clear();

    const double next = std::min(interpreter.next_time(now), arrivals.next_time());
    if (next <= end_of_instant(now) || interpreter.choose()) continue;
    if (interpreter.is_finished()) return now;
    if (next == never) throw interpreter.deadlock();
    now = next;
  }
}

}  // namespace fabricheck
