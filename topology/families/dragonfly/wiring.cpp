#include "topology/fabric_builder.hpp"
#include "topology/families/dragonfly/dragonfly.hpp"

namespace fabricheck {
namespace {

// Wires one plane. A switch's ports go to endpoints, then to its group, then to other groups.
class DragonflyWiring {
 public:
  DragonflyWiring(FabricBuilder& builder, const DragonflySpec& spec, Count plane, Count planes)
      : builder_(builder), spec_(spec), group_(spec), plane_(plane), planes_(planes) {}

  void add_group(Count number) {
    const Count first = switches_.size();
    for (Count i = 0; i < group_.switches; ++i)
      switches_.push_back(
          {builder_.add_switch(Role::router, group_.model_of(i), narrow(plane_ * spec_.groups + number)), 0});
    for (Count i = 0; i < group_.with_endpoints * spec_.endpoints_per_switch; ++i) {
      builder_.connect(EndpointId{narrow(endpoints_++ * planes_ + plane_)},
                       take_port(first + i / spec_.endpoints_per_switch));
    }
    if (group_.leaf_spine) {
      for (Count leaf = 0; leaf < group_.with_endpoints; ++leaf) {
        for (Count spine = group_.with_endpoints; spine < group_.switches; ++spine)
          join(first + leaf, first + spine, group_.links_per_pair);
      }
      return;
    }
    for (Count a = 0; a < group_.switches; ++a) {
      for (Count b = a + 1; b % group_.columns != 0; ++b) join(first + a, first + b, group_.links_in_row);
    }
    for (Count a = 0; a < group_.switches; ++a) {
      for (Count b = a + group_.columns; b < group_.switches; b += group_.columns) {
        join(first + a, first + b, group_.links_in_column);
      }
    }
  }

  void add_arcs() {
    for (Count i = 0; i < spec_.groups; ++i) {
      for (Count j = i + 1; j < spec_.groups; ++j) {
        for (Count k = 0; k < spec_.links_per_arc; ++k) {
          builder_.connect(global_socket(i, j, k), global_socket(j, i, k), global_cable);
        }
      }
    }
  }

 private:
  Socket take_port(Count which) { return {switches_[which].vertex, ++switches_[which].port}; }

  void join(Count a, Count b, Count cables) {
    for (Count i = 0; i < cables; ++i) builder_.connect(take_port(a), take_port(b), Tier::local);
  }

  // The palm-tree arrangement: group i's end of cable k to group j has the index n, and the indices are dealt to the
  // switches in runs.
  [[nodiscard]] Socket global_socket(Count i, Count j, Count k) const {
    const Count g = spec_.groups;
    const Count cables = (g - 1) * spec_.links_per_arc;
    const Count n = k * (g - 1) + (i + g - j - 1) % g;
    const Count gateway = n * group_.with_globals / cables;
    const Count first_index = ceil_div(gateway * cables, group_.with_globals);
    const Socket& last_local = switches_[(i + 1) * group_.switches - group_.with_globals + gateway];
    return {last_local.vertex, last_local.port + 1 + narrow(n - first_index)};
  }

  FabricBuilder& builder_;
  const DragonflySpec& spec_;
  GroupLayout group_;
  std::vector<Socket> switches_;  // each with its last endpoint or local port
  Count plane_, planes_, endpoints_ = 0;
};

}  // namespace

Fabric DragonflyFamily::build(const FabricSpec& spec) const {
  const DragonflySpec dragonfly = settled(dragonfly_of(spec), spec);
  const Count endpoints =
      spec.planes * dragonfly.groups * GroupLayout(dragonfly).with_endpoints * dragonfly.endpoints_per_switch;
  FabricBuilder builder(spec, Servers(endpoints / spec.server.ports, spec), {});
  for (Count plane = 0; plane < spec.planes; ++plane) {
    DragonflyWiring wiring(builder, dragonfly, plane, spec.planes);
    for (Count group = 0; group < dragonfly.groups; ++group) wiring.add_group(group);
    wiring.add_arcs();
  }
  return std::move(builder).finish();
}

}  // namespace fabricheck
