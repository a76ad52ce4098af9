// What holds for every fabric, tried on random ones.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <map>
#include <set>

#include "common/random.hpp"
#include "tests/support/fabrics.hpp"
#include "topology/audit/audit.hpp"
#include "topology/census.hpp"
#include "topology/family.hpp"
#include "topology/routing/router.hpp"

namespace fabricheck::test {
namespace {

using Generator = FabricSpec (*)(const Draw&);

// Left alone, RapidCheck would keep its first cases near the low end of every range.
Count draw_shrinkable(Count low, Count high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

void for_random(Generator generate, void (*property)(const Network&)) {
  EXPECT_TRUE(rc::check([&] {
    const FabricSpec spec = generate(draw_shrinkable);
    RC_LOG(describe(spec));
    property(Network(spec, build_fabric(spec)));
  }));
}

void for_every_family(void (*property)(const Network&)) {
  for (const Generator generate : {random_tree, random_dragonfly, random_mixed_tree, random_mixed_dragonfly})
    for_random(generate, property);
}

// RC_ASSERT, without a template for each comparison.
void must(bool holds, const char* what) {
  if (!holds) RC_FAIL(what);
}

TEST(RandomFabrics, CensusEqualsTheWiringsRule) {
  for_every_family([](const Network& network) {
    const Sizing sizing = size_fabric(network.spec);
    must(take_census(network.fabric) == sizing.even.value_or(sizing.formula), "the census equals the rule");
    must(network.fabric.servers().accelerator_count() == sizing.accelerators, "every accelerator is there");
  });
}

// A port breaks out into whole slower cables, and a faster cable joins whole ports.
double part_in_use(const Network& network, VertexId vertex) {
  const Fabric& fabric = network.fabric;
  const Role model = fabric.vertex(vertex).model;
  const Count ports = network.spec.switch_of(model).ports;
  const auto port = static_cast<Count>(fabric.model_of(vertex).port_speed.gbps());
  double part = 0;
  for (const LinkId link : fabric.links(vertex)) {
    const auto cable = static_cast<Count>(fabric.link_class(link).speed.gbps());
    const Count radix = cable <= port ? ports * (port / cable) : ports / ceil_div(cable, port);
    part += 1 / real(radix);
  }
  return part;
}

TEST(RandomFabrics, TheAuditFindsThemSoundAndTheBillsAgree) {
  for_every_family([](const Network& network) {
    must(audit_graph(network.fabric).is_sound(), "the audit passes");
    must(parts_record(take_census(network.fabric), network.spec).back().value ==
             parts_record(size_fabric(network.spec).as_built(), network.spec).back().value,
         "the power is the rule's");
  });
}

TEST(RandomFabrics, NoPortIsUsedTwiceOrBeyondTheRadix) {
  for_every_family([](const Network& network) {
    const Fabric& fabric = network.fabric;
    for (const VertexId vertex : fabric.network_vertices()) {
      const Count ports = fabric.is_endpoint(vertex) ? 1 : fabric.ports_of(vertex);
      must(fabric.is_endpoint(vertex) || part_in_use(network, vertex) <= 1 + 1e-12, "its cables fit the switch");
      std::set<std::uint32_t> used;
      for (const LinkId link : fabric.links(vertex)) {
        must(fabric.port(link) >= 1 && fabric.port(link) <= ports, "the port exists");
        must(used.insert(fabric.port(link)).second, "the port has one cable");
        must(fabric.source(link) == vertex && fabric.target(link) != vertex, "the link leads from here to elsewhere");
        must(fabric.reverse(fabric.reverse(link)) == link, "a cable is two links");
      }
    }
  });
}

TEST(RandomFabrics, TreesAreWiredEvenlyAndNoLeafMixesRails) {
  for_random(random_tree, [](const Network& network) {
    const Fabric& fabric = network.fabric;
    for (const VertexId vertex : fabric.switches()) {
      std::map<VertexId, Count> cables_up;
      std::set<std::uint32_t> rails;
      for (const LinkId link : fabric.links(vertex)) {
        const Vertex& peer = fabric.vertex(fabric.target(link));
        if (peer.level > fabric.vertex(vertex).level) ++cables_up[fabric.target(link)];
        if (peer.role == Role::endpoint) rails.insert(narrow(peer.ordinal % network.spec.server.ports));
      }
      for (const auto& [upper, cables] : cables_up) must(cables == cables_up.begin()->second, "uplinks divide equally");
      must(!tree_of(network.spec).has_rails || rails.size() <= 1, "a leaf has one rail");
    }
  });
}

TEST(RandomFabrics, EveryArcOfADragonflyHasItsCables) {
  for_random(random_dragonfly, [](const Network& network) {
    const Fabric& fabric = network.fabric;
    const DragonflySpec& spec = dragonfly_of(network.spec);
    const auto group_of = [&](VertexId at) { return fabric.switch_index(at) * spec.groups / fabric.switches().size(); };
    std::vector<Count> arcs(spec.groups * spec.groups);
    for (const VertexId vertex : fabric.switches()) {
      Count global = 0;
      for (const LinkId link : fabric.links(vertex)) {
        if (fabric.link_class(link).tier != global_cable) continue;
        ++global;
        ++arcs[group_of(vertex) * spec.groups + group_of(fabric.target(link))];
      }
      must(global <= spec.global_ports_per_switch, "a switch keeps to its global ports");
    }
    for (Count arc = 0; arc < arcs.size(); ++arc) {
      must(arcs[arc] == (arc / spec.groups == arc % spec.groups ? 0 : spec.links_per_arc), "an arc has L cables");
    }
  });
}

// Follows one stripe link by link. Within an accelerator it may pass from the scale-up port to a network port.
void walk(const Network& network, const Path& path, Count from, Count to, Count stripe, double alpha) {
  const Fabric& fabric = network.fabric;
  const ServerShape& server = network.spec.server;
  const auto port_of = [&](Count accelerator) {
    return VertexId{narrow(accelerator * server.ports / server.accelerators + stripe)};
  };
  std::span<const LinkId> links = path.links;
  must(links.size() >= 2, "a path has a first and a last link");
  if (fabric.link_class(links[0]).tier == Tier::scale_up) {
    const Vertex& first = fabric.vertex(fabric.source(links[0]));
    const Vertex& last = fabric.vertex(fabric.target(links[1]));
    must(first.role == Role::accelerator && first.ordinal == from, "it leaves the sender");
    must(fabric.target(links[0]) == fabric.source(links[1]), "it crosses one scale-up switch");
    must(last.role == Role::accelerator, "it reaches an accelerator");
    must(last.ordinal / network.spec.domain_size() == from / network.spec.domain_size(), "it stays in its domain");
    if (links.size() == 2) return must(last.ordinal == to, "it reaches the receiver");
    must(tree_of(network.spec).isolated_rails, "only isolated rails need a relay");
    must(last.ordinal / server.accelerators == from / server.accelerators, "the relay is in the sender's server");
    from = last.ordinal;
    alpha += network.spec.scale_up->latency.seconds;
    links = links.subspan(2);
  }
  must(!network.spec.scale_up || from / network.spec.domain_size() != to / network.spec.domain_size(),
       "scale-up links come first");

  VertexId at = port_of(from);
  std::set<VertexId> visited;
  Count global = 0;
  for (const LinkId link : links) {
    must(fabric.source(link) == at, "each link starts where the last ended");
    must(visited.empty() || !fabric.is_endpoint(at), "no server forwards");
    must(visited.insert(at).second, "there is no loop");
    global += fabric.link_class(link).tier == global_cable ? 1U : 0U;
    at = fabric.target(link);
  }
  must(at == port_of(to), "it ends at the receiver's port");
  must(global <= 1, "a minimal path has at most one global link");
  must(path.latency <= alpha * (1 + 1e-12), "alpha is the latency of the longest path");
}

TEST(RandomFabrics, EveryRouteIsAConnectedPath) {
  for_every_family([](const Network& network) {
    const Count accelerators = network.fabric.servers().accelerator_count();
    const double alpha = size_fabric(network.spec).alpha.seconds;
    Router router(network, {});
    Random random(draw_shrinkable(0, 1000));
    for (int pair = 0; pair < 200 && accelerators > 1; ++pair) {
      const Count from = random.below(accelerators);
      const Count to = (from + 1 + random.below(accelerators - 1)) % accelerators;
      const AcceleratorId sender{narrow(from)};
      const AcceleratorId receiver{narrow(to)};
      for (std::uint32_t flow = 0; flow < router.flows_between(sender, receiver); ++flow) {
        walk(network, router.route(sender, receiver, flow), from, to, flow, alpha);
      }
    }
  });
}

bool can_route(const PolicyInfo& policy, const Fabric& fabric) {
  try {
    return !policy_for(fabric, {std::string(policy.name)}).takes_file;
  } catch (const Error&) {
    return false;
  }
}

// Kirchhoff's law: a whole flow leaves the sender's port and enters the receiver's, and no switch makes or loses any.
void conserve(const Network& network, const Path& path, AcceleratorId from, AcceleratorId to) {
  const Fabric& fabric = network.fabric;
  std::map<VertexId, double> gains;
  for (std::size_t i = 0; i < path.links.size(); ++i) {
    if (fabric.link_class(path.links[i]).tier == Tier::scale_up) continue;
    const double share = path.shares.empty() ? 1 : path.shares[i];
    network.bundles.for_each_member(path.links[i], [&](LinkId link) {
      gains[fabric.source(link)] -= share;
      gains[fabric.target(link)] += share;
    });
  }
  if (gains.empty()) return;  // it stayed in its server
  std::erase_if(gains, [](const auto& gain) { return std::fabs(gain.second) < 1e-12; });
  if (fabric.servers().endpoint_of(from) == fabric.servers().endpoint_of(to)) {
    must(gains.empty(), "it comes back to a port that the two share");
    return;
  }
  must(gains.size() == 2, "only the two ends make or lose any of it");
  for (const auto& [vertex, gain] : gains) must(fabric.is_endpoint(vertex), "they are endpoints");
  must(std::fabs(gains[VertexId{index(fabric.servers().endpoint_of(to))}] - 1) < 1e-12, "all of it arrives");
}

// Switches are numbered on through the planes, so each plane has an equal run of them.
TEST(RandomFabrics, NoPathLeavesItsPlane) {
  for_every_family([](const Network& network) {
    const Fabric& fabric = network.fabric;
    const Count accelerators = fabric.servers().accelerator_count();
    Random random(draw_shrinkable(0, 1000));
    for (const PolicyInfo& policy : policy_catalogue()) {
      if (!can_route(policy, fabric) || accelerators == 1) continue;
      Router router(network, {std::string(policy.name)});
      const Count from = random.below(accelerators);
      const AcceleratorId sender{narrow(from)};
      const AcceleratorId receiver{narrow((from + 1 + random.below(accelerators - 1)) % accelerators)};
      for (std::uint32_t flow = 0; flow < router.flows_between(sender, receiver); ++flow) {
        for (const LinkId link : router.route(sender, receiver, flow).links) {
          const VertexId at = fabric.target(link);
          if (fabric.is_endpoint(at) || fabric.link_class(link).tier == Tier::scale_up) continue;
          must(fabric.switch_index(at) * network.spec.planes / fabric.switches().size() == flow % network.spec.planes,
               "port j stays on plane j mod n");
        }
      }
    }
  });
}

TEST(RandomFabrics, EveryPolicyOfTheCatalogueDeliversTheWholeFlow) {
  static std::set<std::string_view> tried;
  for_every_family([](const Network& network) {
    const Count accelerators = network.fabric.servers().accelerator_count();
    Random random(draw_shrinkable(0, 1000));
    for (const PolicyInfo& policy : policy_catalogue()) {
      if (!can_route(policy, network.fabric)) continue;
      tried.insert(policy.name);
      Router router(network, {std::string(policy.name)});
      for (int pair = 0; pair < 10 && accelerators > 1; ++pair) {
        const Count from = random.below(accelerators);
        const AcceleratorId to{narrow((from + 1 + random.below(accelerators - 1)) % accelerators)};
        conserve(network, router.route(AcceleratorId{narrow(from)}, to, 0), AcceleratorId{narrow(from)}, to);
      }
    }
  });
  for (const PolicyInfo& policy : policy_catalogue())
    EXPECT_NE(tried.contains(policy.name), policy.takes_file) << policy.name;
}

}  // namespace
}  // namespace fabricheck::test
