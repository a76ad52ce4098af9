// A family and a routing policy that exist only in this file. No other file knows of them or of their kinds.
#include <gmock/gmock.h>

#include "tests/support/fabrics.hpp"
#include "topology/audit/audit.hpp"
#include "topology/census.hpp"
#include "topology/fabric_builder.hpp"
#include "topology/faults.hpp"
#include "topology/keys/fabric_keys.hpp"
#include "topology/routing/router.hpp"
#include "topology/routing/shortest_paths.hpp"

namespace fabricheck::test {
namespace {

// A ring of switches, with one endpoint on each.
constexpr SwitchKind station{.name = "station", .fabrics = "rings"};
constexpr CableKind ring_cable{.name = "ring", .medium = Medium::aoc, .meaning = "Round the ring", .fabrics = "rings"};

struct RingSpec {
  Count stations = 0;
};

class RingFamily final : public Family {
 public:
  [[nodiscard]] std::vector<std::string> names() const override { return {"ring"}; }
  [[nodiscard]] Kinds kinds() const override { return {{station}, {Tier::endpoint, ring_cable}}; }
  [[nodiscard]] KeySection keys() const override { return table_.section(); }

  void read(KeyReader& keys, FabricSpec& spec) const override {
    table_.read(keys, spec.parameters.emplace<RingSpec>());
    read_hardware(keys, spec);
  }

  [[nodiscard]] Sizing size(const FabricSpec& spec) const override {
    const Count stations = std::any_cast<RingSpec>(spec.parameters).stations;
    const Bandwidth fastest = std::max(spec.link_speed, spec.speed(ring_cable));
    Sizing sizing;
    sizing.servers = sizing.accelerators = stations;
    sizing.formula.add_endpoints(spec, stations);
    sizing.formula.add_switches(station, SwitchModel::of(spec, station, fastest), stations);
    sizing.formula.add_cables(spec, ring_cable, stations);
    sizing.expected = sizing.formula;
    sizing.bisection = {2 * spec.speed(ring_cable).bytes_per_second};
    return sizing;
  }

  [[nodiscard]] Fabric build(const FabricSpec& spec) const override {
    const Count stations = std::any_cast<RingSpec>(spec.parameters).stations;
    FabricBuilder builder(spec, Servers(stations, spec), {});
    std::vector<VertexId> ring;
    for (Count i = 0; i < stations; ++i) ring.push_back(builder.add_switch(station));
    for (std::uint32_t i = 0; i < stations; ++i) {
      builder.connect(EndpointId{i}, {ring[i], 1});
      builder.connect({ring[i], 2}, {ring[(i + 1) % stations], 3}, ring_cable);
    }
    return std::move(builder).finish();
  }

  [[nodiscard]] std::unique_ptr<Paths> paths(const FabricSpec& /*spec*/, const Fabric& fabric) const override {
    return std::make_unique<ShortestPaths>(fabric, ShortestPaths::Turns::any);
  }

 private:
  using Row = KeyOf<RingSpec>;
  KeyTable<RingSpec> table_{
      "Rings",
      {Row("fabric.stations", takes::count, &RingSpec::stations, "Switches in the ring").at_least(3).required()}};
};

// Each switch takes the least loaded of its live hops, and the first such on a tie.
class LeastLoaded : public HopPolicy {
 public:
  NextHop select(RouteState& route, RouteHeader& header, const Congestion& congestion) override {
    const auto load = [&](const NextHop& hop) { return hop.link == no_link ? 0 : congestion.load(hop.link); };
    return std::ranges::min(route.live_hops(header.position), {}, load);
  }
};

PolicyInfo least_loaded_policy() {
  return {.name = "least-loaded", .make = make_policy<LeastLoaded>, .watches_load = true};
}

class RingOfSix : public testing::Test {
 protected:
  RingOfSix() {
    spec.family = &family;
    spec.parameters = RingSpec{6};
    spec.cables[ring_cable] = {Medium::aoc, Duration{50e-9}, from_gbps(200)};
    spec.switch_overrides[station].latency = Duration{100e-9};
    spec.prices = {{"station", {}, 1000}, {"aoc", {}, 100}, {"copper", {}, 10}, {"nic", {}, 1}};
  }

  // The links between switches on the path of one more flow.
  static std::string next_path(Router& router, const Fabric& fabric, std::uint32_t from, std::uint32_t to) {
    std::string names;
    for (const LinkId link : router.route(AcceleratorId{from}, AcceleratorId{to}, 0).links) {
      if (fabric.link_class(link).tier == ring_cable) names += (names.empty() ? "" : " ") + fabric.name(link);
    }
    return names;
  }

  RingFamily family;
  FabricSpec spec = default_experiment().fabric;
};

TEST_F(RingOfSix, ItsKindsGetTheirKeys) {
  std::vector<std::string> paths;
  for (const KeySection& section : fabric_sections({&family})) {
    for (const Key& key : section.keys) paths.push_back(key.path);
  }
  EXPECT_THAT(paths,
              testing::IsSupersetOf({"fabric.stations", "fabric.link_speed.ring", "fabric.cables.ring",
                                     "fabric.cable_latency.ring", "fabric.station.ports", "fabric.prices.station"}));
  EXPECT_THAT(paths, testing::Not(testing::Contains("fabric.cables.leaf_spine")));
}

TEST_F(RingOfSix, ItsKindsGetTheirColumnsAndPrices) {
  const Parts census = take_census(build_fabric(spec));
  EXPECT_TRUE(census == size_fabric(spec).formula);
  std::map<std::string, std::optional<double>> columns;
  for (const Field& field : parts_record(census, spec)) columns[field.name] = as_number(field.value);
  EXPECT_EQ(columns["station_switches"], 6);
  EXPECT_EQ(columns["ring_links"], 6);
  EXPECT_EQ(columns["links"], 12);
  EXPECT_EQ(columns["cost"], 6 * (1000 + 100 + 10 + 1));
  EXPECT_FALSE(columns.contains("leaf_switches"));
}

// Opposite endpoints are three cables apart, and any halving cuts two cables.
TEST_F(RingOfSix, PassesTheAudit) {
  const GraphAudit audit = audit_graph(build_fabric(spec));
  EXPECT_TRUE(audit.is_sound());
  EXPECT_EQ(audit.distances.value_or(Distances()).diameter, 3U);
  EXPECT_DOUBLE_EQ(audit.bisection_gbps, 2 * 200);
}

TEST_F(RingOfSix, ACablesLatencyIsKeptApartFromTheSwitchs) {
  const Network network(spec, build_fabric(spec));
  Router router(network, {});
  const Path& path = router.route(AcceleratorId{0}, AcceleratorId{2}, 0);
  EXPECT_DOUBLE_EQ(path.latency, 1e-6 + 2 * 50e-9 + 3 * 100e-9);
  const LinkClass& second = network.fabric.link_class(path.links.at(1));
  EXPECT_EQ(second.cable_latency.seconds, 50e-9);
  EXPECT_EQ(second.switch_latency.seconds, 100e-9);
  EXPECT_EQ(network.fabric.link_class(path.links.back()).switch_latency.seconds, 0);
}

TEST_F(RingOfSix, FaultsAreDrawnFromItsKinds) {
  Network network(spec, build_fabric(spec));
  apply_faults(network, {{.name = {}, .count = 6, .tier = "ring", .capacity = 0.5, .key = {}}}, 1);
  EXPECT_EQ(std::ranges::count(network.capacities, from_gbps(100).bytes_per_second), 2 * 6);
  EXPECT_THAT(apply_faults(network, {{FaultSpec::Target::switches, {}, 6, "station", 0, {}}}, 1).at(0),
              testing::HasSubstr("6 switches dead: station0, station1"));
}

TEST_F(RingOfSix, ASecondFlowGoesTheOtherWayRound) {
  const Network network(spec, build_fabric(spec));
  Router router(network, {}, least_loaded_policy());
  EXPECT_EQ(next_path(router, network.fabric, 0, 3), "station0:2 station1:2 station2:2");
  EXPECT_EQ(next_path(router, network.fabric, 0, 3), "station0:3 station5:3 station4:3");
}

}  // namespace
}  // namespace fabricheck::test
