#include "sim/network/packet/replay.hpp"

#include "sim/execute/traffic_source.hpp"
#include "sim/network/flow/reference_costs.hpp"
#include "sim/network/packet/back_pressure.hpp"
#include "sim/network/packet/tally.hpp"

namespace fabricheck {
namespace {

TrafficSource::Options options_for(const ModelSetup& setup, const Observer& observer) {
  TrafficSource::Options options{.job = {.pacing = setup.simulation.pacing, .on_operation = observer.on_operation},
                                 .is_ordered = find_policy(setup.routing).watches_load};
  for (const Job& neighbour : setup.neighbours) options.neighbours.push_back(&neighbour);
  return options;
}

// Joins the parts: the traffic starts messages, the flow network makes flows of them as it does for the flow model, the
// hosts cut those into packets, and the switches move them. When the job has ended, the network drains for the audit.
class PacketReplay {
 public:
  PacketReplay(const ModelSetup& setup, const Job& job, const Observer& observer, LinkLoads& loads, JobOutcome& outcome)
      : fabric_(setup.network.fabric),
        spec_(packet_spec(setup.simulation)),
        policy_(find_policy(setup.routing)),
        observer_(observer),
        loads_(loads),
        outcome_(outcome),
        traffic_(job, options_for(setup, observer)),
        flows_(setup.network, setup.routing, traffic_.slot_count()),
        links_(setup.network, spec_, policy_),
        events_(links_.usual_hop()),
        router_(policy_.splits_flows
                    ? std::make_unique<PacketRouter>(links_, events_, setup.routing, policy_.per_packet)
                    : nullptr),
        dcqcn_(spec_.congestion_control == CongestionControl::dcqcn
                   ? std::make_unique<Dcqcn>(spec_.dcqcn, setup.routing.seed)
                   : nullptr),
        hosts_(links_, events_, router_.get(), dcqcn_.get(), [this](std::uint32_t flow) { depart(flow); }),
        samples_(links_, picoseconds_of(outcome.summary.end), setup.logs_queues) {
    flows_.keep_ends();
    traffic_.count_bytes_with([this] { return real(hosts_.own_bytes()); });
  }

  void run() {
    set_alarm(0);
    events_.push(0, PacketEvent::sample);
    run_events();
    if (!outcome_.packets || hosts_.packets_under_way() > 0) back_pressure_.fail(last_move());
    std::array<char, 256>& failure = outcome_.packets->audit_failure;
    audit_packets(links_, hosts_).copy(failure.data(), failure.size() - 1);
  }

  void handle(const PacketEvent& event) {
    if (event.kind() == PacketEvent::arrival) return hosts_.switches.arrive(event.id);
    if (event.kind() == PacketEvent::buffer_free)
      return hosts_.switches.free_buffer(LinkId{event.id}, event.lane(), event.bytes());
    if (event.kind() == PacketEvent::link_free) return hosts_.switches.free_link(LinkId{event.id});
    handle_rare(event);
  }

  template <int stage>
  void prepare(const PacketEvent& event) {
    hosts_.switches.prepare<stage>(event);
  }

  ReferenceTimes send(Slot slot, const TransferMessage& message) {
    flows_.dispatch(slot, message);
    open(slot, message.bytes, clock_, message.is_stream() ? message.stream_seconds() : 0);
    return {};
  }
  ReferenceTimes send(Slot slot, const SendMessage& message) {
    flows_.dispatch(slot, message);
    open(slot, message.bytes, message.since, 0);
    return costs_.of(slot, message);  // for the slowdowns of traffic
  }
  static ReferenceTimes send(Slot /*slot*/, const ReductionMessage& /*message*/) {
    FABRICHECK_ASSERT(false);  // the model has refused it
    return {};
  }
  void handle_due_events() {}

 private:
  struct Message {
    Slot slot;
    std::uint32_t flows_at_sender, flows_under_way;
    std::optional<TrafficSource::Departure> departure{};
  };

  struct OpenFlow {
    std::uint32_t message;
    std::optional<FlowRecord> record{};  // if anyone listens
  };

  // This is the inner loop, so all that it calls is inlined, apart from the rare paths that are marked.
  [[gnu::flatten]] void run_events() { events_.run(*this); }

  [[gnu::noinline]] void handle_rare(const PacketEvent& event) {
    switch (event.kind()) {
      case PacketEvent::flow_due:
        return hosts_.wake(event.id);
      case PacketEvent::flow_end:
        return end(event.id);
      case PacketEvent::notification:
        return dcqcn_->cut_rate(event.id, event.time);
      case PacketEvent::alarm:
        return advance();
      case PacketEvent::sample:
        return sample();
      default:
        return hosts_.switches.handle_rare(event);
    }
  }

  // The fixed links of a flow's path, with the ports that the flow model leaves out inside accelerators.
  void find_route(FlowId flow) {
    const auto [source, destination] = flows_.ends_of(flow);
    const std::span<const LinkId> path = flows_.table().links(flow);
    const auto is_in_network = [this](LinkId link) { return index(link) < fabric_.network_links().size(); };
    const auto first = std::ranges::find_if(path, is_in_network);
    const auto last = std::find_if_not(first, path.end(), is_in_network);
    route_.assign(path.begin(), first);
    if (first == last) return;
    route_.push_back(Fabric::uplink(source));
    if (router_) {
      route_.push_back(no_link);
    } else {
      std::copy_if(first, last, std::back_inserter(route_), [this](LinkId link) {
        return links_.kind_of(link).leaves_switch && links_.kind_of(link).enters_switch;
      });
    }
    route_.push_back(fabric_.downlink(destination));
    route_.insert(route_.end(), last, path.end());
  }

  // A send's latency in its NIC has been passing since it began.
  void open(Slot slot, Bytes bytes, double since, double stream_seconds) {
    if (free_messages_.empty()) {
      free_messages_.push_back(narrow(messages_.size()));
      messages_.emplace_back();
    }
    const std::uint32_t message = free_messages_.back();
    free_messages_.pop_back();
    const IdRange<FlowId> flows = flows_.flows_of(slot);
    messages_[message] = {slot, flows.size(), flows.size()};
    for (std::uint32_t i = 0; i < flows.size(); ++i) {
      find_route(flows[i]);
      const auto [source, destination] = flows_.ends_of(flows[i]);
      double lead = 0;
      if (source != EndpointId{none}) {
        lead = fabric_.nic_latency().seconds +
               (fabric_.forwards(source) ? fabric_.link_class(Fabric::uplink(source)).latency().seconds : 0);
      }
      const double latency = flows_.path_latency(flows[i]);
      const PacketFlow flow{route_,
                            source,
                            destination,
                            (bytes + i) / flows.size(),
                            std::max(events_.now(), picoseconds_of(since + lead)),
                            picoseconds_of(latency),
                            picoseconds_of(stream_seconds),
                            traffic_.is_own(slot)};
      const std::uint32_t number = hosts_.open(flow);
      if (number == open_flows_.size()) open_flows_.emplace_back();
      open_flows_[number] = {message};
      if (flow.is_own && observer_.on_flow) {
        open_flows_[number].record = {
            traffic_.name_of(slot), flows[i], real(flow.bytes), latency, std::max(since, clock_ - lead), 0, {}, {}};
      }
    }
  }

  void release(Slot slot) {
    for (const FlowId flow : flows_.flows_of(slot)) flows_.release(flow);
  }

  [[gnu::noinline]] void depart(std::uint32_t flow) {
    Message& message = messages_[open_flows_[flow].message];
    if (--message.flows_at_sender > 0 || !traffic_.is_of_queue(message.slot)) return;
    release(message.slot);
    message.departure = traffic_.depart(message.slot);
    set_alarm(seconds_of(events_.now()));
  }

  void end(std::uint32_t flow) {
    OpenFlow& own = open_flows_[flow];
    if (own.record) {
      route_.clear();
      for (const RouteStep& step : hosts_.route_of(flow)) {
        if (step.link != no_link && links_.kind_of(step.link).ps_per_byte > 0) route_.push_back(step.link);
      }
      own.record->end = seconds_of(events_.now());
      own.record->links = route_;
      observer_.on_flow(*own.record);
    }
    hosts_.close(flow);
    Message& message = messages_[own.message];
    if (--message.flows_under_way > 0) return;
    free_messages_.push_back(own.message);
    if (message.departure) {
      traffic_.arrive(*message.departure);
    } else {
      release(message.slot);
      traffic_.deliver(message.slot);
    }
    set_alarm(seconds_of(events_.now()));
  }

  void set_alarm(double seconds) {
    const Picoseconds time = std::max(events_.now(), picoseconds_of(seconds));
    if (alarms_.try_emplace(time, seconds).second) return events_.push(time, PacketEvent::alarm);
    alarms_[time] = std::max(alarms_[time], seconds);
  }

  // The traffic's clock is not rounded, so it may be up to half a picosecond ahead.
  void advance() {
    clock_ = std::max(clock_, alarms_.extract(events_.now()).mapped());
    if (outcome_.packets) return;
    const double next = traffic_.advance(clock_, *this);
    if (traffic_.is_finished()) return finish();
    if (next != never) set_alarm(next);
  }

  void sample() {
    if (outcome_.packets || events_.empty()) return;
    back_pressure_.sample(events_.now());
    events_.push(samples_.take(), PacketEvent::sample);
    // It can only guess that the packets will end with the flows, or soon after now.
    const double now = seconds_of(events_.now());
    if (observer_.on_progress && now > 0)
      observer_.on_progress({Stage::as_packets, now / std::max(outcome_.summary.end, now + outcome_.summary.end / 4)});
  }

  void finish() {
    hosts_.stop();
    PacketSummary& summary = outcome_.packets.emplace(PacketSummary{traffic_.execution(clock_)});
    const LinkQueues queues = tally_links(links_, events_.now(), summary);
    back_pressure_.report(summary);
    outcome_.queues = samples_.fullest();
    if (!observer_.on_end) return;
    tally_loads(links_, loads_);
    outcome_.observed = observer_.on_end(summary, loads_, queues);
  }

  [[nodiscard]] Picoseconds last_move() const {
    return std::ranges::max(links_.states, {}, &LinkState::busy_until).busy_until;
  }

  const Fabric& fabric_;
  const PacketSpec& spec_;
  PolicyInfo policy_;
  const Observer& observer_;
  LinkLoads& loads_;
  JobOutcome& outcome_;
  TrafficSource traffic_;
  FlowNetwork flows_;
  ReferenceCosts costs_{flows_};
  Links links_;
  PacketEvents events_;
  std::unique_ptr<PacketRouter> router_;
  std::unique_ptr<Dcqcn> dcqcn_;
  Hosts hosts_;
  BackPressure back_pressure_{links_, hosts_};
  QueueSamples samples_;
  std::vector<Message> messages_;
  std::vector<std::uint32_t> free_messages_;
  std::vector<OpenFlow> open_flows_;  // by the hosts' numbers
  std::vector<LinkId> route_;
  std::map<Picoseconds, double> alarms_;
  double clock_ = 0;
};

}  // namespace

void replay_packets(const ModelSetup& setup, const Job& job, const Observer& observer, LinkLoads& loads,
                    JobOutcome& outcome) {
  PacketReplay(setup, job, observer, loads, outcome).run();
}

}  // namespace fabricheck
