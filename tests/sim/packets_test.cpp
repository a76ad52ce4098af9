// The packet engine's queue of events, its audit, and random runs, which the sanitizers watch here.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "common/config/yaml.hpp"
#include "common/random.hpp"
#include "sim/network/packet/tally.hpp"
#include "sim/study/study.hpp"

namespace fabricheck::test {
namespace {

// Each event pushes some more: at once, soon, or beyond the wheel.
struct Breeder {
  template <int stage>
  void prepare(const PacketEvent& /*event*/) {}

  void handle(const PacketEvent& event) {
    EXPECT_EQ(event.time, events.now());
    times.push_back(event.time);
    for (Count i = 1 + random.below(2); i > 0 && pushed < 20'000; --i, ++pushed)
      events.push(event.time + static_cast<Picoseconds>(random.below(Count{1} << random.below(28))),
                  PacketEvent::alarm);
  }

  PacketEvents events{1000};
  Random random{3};
  std::vector<Picoseconds> times{};
  std::size_t pushed = 1;
};

TEST(PacketEvents, AllComeInOrder) {
  Breeder breeder;
  breeder.events.push(0, PacketEvent::alarm);
  breeder.events.run(breeder);
  EXPECT_EQ(breeder.times.size(), 20'000U);
  EXPECT_TRUE(std::ranges::is_sorted(breeder.times));
}

TEST(PacketAudit, FindsEachKindOfFault) {
  Scenario scenario(parse_yaml("{fabric: {kind: fat-tree, servers: 2}, simulation: {engine: packet}}", {}));
  const Network& network = scenario.in_service().network;
  const auto failure_after = [&](const std::function<void(Links&)>& spoil) {
    Links links(network, packet_spec(scenario.experiment.simulation), find_policy({}));
    PacketEvents events(1);
    const Hosts hosts(links, events, nullptr, nullptr, {});
    spoil(links);
    return audit_packets(links, hosts);
  };
  const auto sent_by = [](Picoseconds end) {
    return [end](Links& links) { std::tie(links.states[0].bytes, links.states[0].busy_until) = std::pair(4122U, end); };
  };
  EXPECT_EQ(failure_after([](Links&) {}), "");
  EXPECT_TRUE(failure_after([](Links& links) { --links.states[0].lane.credits; }).ends_with("credits back"));
  EXPECT_TRUE(failure_after([](Links& links) { links.overflowed = LinkId{0}; }).ends_with("overflowed"));
  EXPECT_TRUE(failure_after(sent_by(82'000)).ends_with("too little for them"));
  EXPECT_TRUE(failure_after(sent_by(82'440)).ends_with("the bytes that it got"));
}

TEST(PacketEngine, RandomRunsPassTheAudit) {
  const std::array fabrics{
      "kind: fat-tree, servers: 16, switch: {ports: 4}",
      "kind: rail-optimised, servers: 4, accelerators_per_server: 3, spines: isolated, scale_up: {bandwidth: 450GB/s}",
      "kind: dragonfly, groups: 5, group: {shape: all-to-all, switches: 2}, endpoints_per_switch: 1, "
      "global_ports_per_switch: 2, links_per_arc: 1",
      "kind: torus, dimensions: [4, 3]",
      "kind: hyperx, dimensions: [3, 3], endpoints_per_switch: 1",
      "kind: slim-fly, q: 3, endpoints_per_switch: 1"};
  Random random(8);
  const auto one_of = [&random](std::initializer_list<const char*> all) {
    return all.begin()[random.below(all.size())];
  };
  for (std::size_t trial = 0; trial < 72; ++trial) {
    const std::vector parts{one_of({"credits", "pfc"}),
                            one_of({"voq", "output-fifo", "input-fifo"}),
                            one_of({"none", "dcqcn, dcqcn: {kmin: 1kB, kmax: 4kB}"}),
                            one_of({"static", "ecmp", "spray", "adaptive", "valiant", "ugal"}),
                            one_of({"[]", "[{cables: 1}]", "[{cables: 2, capacity: 0.5}]"}),
                            one_of({"job: {collective: all-to-all, algorithms: direct, sizes: 60kB}",
                                    "workload: {traffic: {pattern: incast, size: 20kB}}"})};
    const bool has_no_trunks = trial % fabrics.size() == 1;
    const std::string text = fmt::format(
        "{{fabric: {{{}, packets: {{mtu: 1000, buffer: 3kB, flow_control: {}, queues: {}, congestion_control: {}}}}}, "
        "routing: {{policy: {}}}, faults: {}, {}, bound: true, simulation: {{engine: packet, seed: {}}}}}",
        fabrics.at(trial % fabrics.size()), parts[0], parts[1], parts[2], parts[3], has_no_trunks ? "[]" : parts[4],
        parts[5], trial);
    Scenario scenario(parse_yaml(text, {}));
    EXPECT_EQ(run_experiment(scenario, {.isolates_flow_engine = false}).status(), Status::fine) << text;
  }
}

}  // namespace
}  // namespace fabricheck::test
