#include "sim/network/ideal/ideal_model.hpp"

#include "sim/execute/traffic_source.hpp"

namespace fabricheck {
namespace {

class IdealReplay {
 public:
  explicit IdealReplay(TrafficSource& traffic) : traffic_(traffic) {}

  Execution run() {
    while (true) {
      handle_due_events();
      const double alarm = traffic_.advance(now_, *this);
      const double next = std::min(alarm, arrivals_.next_time());
      if (traffic_.is_finished() || next == never) return traffic_.execution(now_);
      now_ = next;
    }
  }

  ReferenceTimes send(Slot slot, const TransferMessage& message) {
    if (message.is_stream()) return carry(slot, {.alpha = message.stream_seconds()}, 0, now_, 0);
    return carry(slot, message.formula(), message.bytes, now_, 0);
  }
  ReferenceTimes send(Slot slot, const ReductionMessage& message) {
    return carry(slot, message.collective.model.in_switches(), message.bytes(), now_, 0);
  }
  ReferenceTimes send(Slot slot, const SendMessage& message) {
    return carry(slot, message.job.model.network, message.bytes, message.since, message.waited[ReferenceTimes::ideal]);
  }

  void handle_due_events() {
    while (arrivals_.next_time() <= end_of_instant(now_)) arrivals_.pop([this](Slot slot) { traffic_.deliver(slot); });
  }

 private:
  ReferenceTimes carry(Slot slot, const Cost& cost, Bytes bytes, double since, double waited) {
    const double draining = real(bytes) / cost.beta;
    arrivals_.push(std::max(now_, since + cost.alpha) + draining, slot);
    return ReferenceTimes::all(std::max(0.0, cost.alpha - waited) + draining);
  }

  TrafficSource& traffic_;
  TimeQueue arrivals_;
  double now_ = 0;
};

}  // namespace

JobOutcome IdealModel::simulate(const Job& job, const Shortcuts& /*shortcuts*/, const Observer& observer) const {
  JobExecutor::Options options = options_;
  options.on_operation = observer.on_operation;
  TrafficSource traffic(job, {std::move(options)});
  const ReplaySummary summary{IdealReplay(traffic).run()};
  return {summary, summary};
}

}  // namespace fabricheck
