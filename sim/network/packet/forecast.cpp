#include "sim/network/packet/forecast.hpp"

#include "common/random.hpp"
#include "sim/network/flow/flow_network.hpp"
#include "sim/network/packet/spec.hpp"

namespace fabricheck {
namespace {

class HopSampler {
 public:
  explicit HopSampler(const ModelSetup& setup)
      : mtu_(real(packet_spec(setup.simulation).mtu)), flows_(setup.network, setup.routing, 1) {}

  // Of one round of the job or, under a load, of so many seconds.
  double hops_of(const Job& job, double seconds) {
    const Program& program = *job.program;
    if (program.traffic) return of_traffic(job, seconds);
    double hops = 0;
    for (std::uint32_t i = 0; i < samples && program.sends() > 0; ++i) {
      const std::uint32_t rank = narrow(random_.below(program.ranks()));
      const OperationList& list = program.list(rank);
      const std::uint32_t looks = std::min(list.size(), samples);
      for (std::uint32_t look = 0; look < looks; ++look) {
        const Operation& send = list[looks == list.size() ? look : narrow(random_.below(list.size()))];
        if (send.kind != Operation::Kind::send || send.peer() == 0) continue;
        hops += of(SendMessage{job, rank, send.peer_of(rank), send.queue(), static_cast<Bytes>(send.bytes())}) *
                list.size() / looks * program.ranks() / samples;
      }
    }
    const std::uint32_t each = job.is_lone_collective ? samples : 2;
    for (const PlacedSchedule& collective : job.collectives)
      hops += real(collective.of.times) * of_collective(collective, each);
    return hops;
  }

 private:
  static constexpr std::uint32_t samples = 64;

  template <class Message>
  double of(const Message& message) {
    flows_.dispatch(0, message);
    const FlowTable& table = flows_.table();
    double hops = 0;
    for (const FlowId flow : flows_.flows_of(0)) {
      const double packets = std::max(1.0, std::ceil(table.bytes(flow) / mtu_));
      for (const std::uint32_t hop : table.hops(flow))
        hops += packets * table.share(hop) * flows_.network().bundles.size_at(table.link(hop));
      flows_.release(flow);
    }
    flows_.forget_route(0);
    return hops;
  }

  double of_traffic(const Job& job, double seconds) {
    const Traffic& traffic = *job.program->traffic;
    double hops = 0;
    double messages = 0;
    for (std::uint32_t rank = 0; rank < traffic.senders.size() && messages < samples; ++rank) {
      Traffic::Cursor cursor;
      const std::optional<Traffic::Message> first = traffic.next(rank, cursor);
      if (!first) continue;
      hops += of(SendMessage{job, first->from, first->to, 0, first->bytes});
      ++messages;
    }
    return hops / std::max(1.0, messages) * traffic.messages_within(seconds);
  }

  double of_collective(const PlacedSchedule& collective, std::uint32_t count) {
    const Schedule& schedule = *collective.schedule;
    const Schedule::Dimensions& dimensions = schedule.dimensions();
    double hops = 0;
    for (std::uint32_t i = 0; i < count && dimensions.steps > 0; ++i) {
      const Rank from{narrow(random_.below(dimensions.ranks))};
      Plan plan;
      schedule.plan(narrow(random_.below(dimensions.channels)), narrow(Count{i} * dimensions.steps / count), from,
                    plan);
      if (plan.sends().empty()) continue;
      const Send& send = plan.sends()[random_.below(plan.sends().size())];
      hops += real(plan.sends().size()) * of(TransferMessage{collective, index(from), index(send.to),
                                                             schedule.bytes_of(send, collective.size), send.in_domain});
    }
    return hops / count * dimensions.steps * real(dimensions.rank_channels());
  }

  double mtu_;
  FlowNetwork flows_;
  Random random_{1};
};

}  // namespace

ReplayWork forecast_packets(const ModelSetup& setup, const Job& job, std::optional<double> time_alone) {
  constexpr double cost_of_hop = 0.5;
  HopSampler sampler(setup);
  const Traffic* traffic = job.program->traffic.get();
  double hops = sampler.hops_of(job, traffic != nullptr && traffic->load ? traffic->load->duration : 0);
  for (std::size_t i = 0; i < setup.neighbours.size() && time_alone; ++i) {
    const Job& neighbour = setup.neighbours[i];
    const double seconds = std::max(0.0, *time_alone - neighbour.latest_delay());
    const bool has_load = neighbour.program->traffic && neighbour.program->traffic->load;
    hops += sampler.hops_of(neighbour, seconds) * (has_load ? 1 : seconds / std::max(setup.neighbour_periods[i], 1e-9));
  }
  return {1, hops, 1 + cost_of_hop * hops,
          "Smaller messages or fewer ranks give fewer, and --set simulation.engine=flow needs none", "packet hops"};
}

}  // namespace fabricheck
