// How every family makes its Fabric.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "topology/fabric.hpp"

namespace fabricheck {

// One end of a cable.
struct Socket {
  VertexId vertex;
  std::uint32_t port;
};

// Throws if a file has too many different speeds, or pairs of a speed and a latency.
void require_few_kinds(const std::string& file, std::size_t speeds, std::size_t latencies);

// Takes switches and cables in any order, and makes a Fabric of them. The endpoints exist from the start.
class FabricBuilder {
 public:
  FabricBuilder(const FabricSpec& spec, Servers servers, FabricTraits traits);

  // The role and the tier must be among the family's kinds, but any family may have routers of either kind. Groups are
  // numbered from 0, and the switches of one are added together.
  VertexId add_switch(Role role) { return add_switch(role, role, none); }
  VertexId add_switch(Role role, Role model, std::uint32_t group);
  void connect(Socket a, Socket b, Tier tier);
  void connect(Socket a, Socket b, Tier tier, Bandwidth speed, Medium medium, std::optional<Duration> latency = {});
  void connect(EndpointId endpoint, Socket socket) { connect({VertexId{index(endpoint)}, 1}, socket, Tier::endpoint); }

  // Joins an accelerator that forwards to the last port of its own router.
  void connect_inside(EndpointId endpoint, Socket router);

  // Adds the scale-up links. Throws if a port has two cables or an endpoint has none.
  Fabric finish() &&;

 private:
  struct Cable {
    std::array<Socket, 2> ends;
    std::uint32_t product;
  };

  // Cables of one tier, speed, medium and latency. Their links differ only in the latency of the device that they
  // enter.
  struct Product {
    LinkClass bare;
    std::vector<std::uint32_t> class_into{};  // by the model of that device; `none` until needed
  };

  std::uint8_t index_of(Role role);
  std::uint32_t add_product(const LinkClass& bare);
  std::uint32_t add_product(Tier tier, Bandwidth speed, Medium medium);
  std::uint32_t add_class(const Product& cables, Role entered);
  VertexId add_vertex(Role role, Role model, std::uint32_t group = none);
  void choose_models();
  void add_scale_up(const ScaleUp& scale_up);
  [[nodiscard]] Socket origin(std::uint32_t half) const { return cables_[half / 2].ends.at(half % 2); }
  [[nodiscard]] std::vector<std::uint32_t> halves_in_port_order();

  FabricSpec spec_;
  Fabric fabric_;
  Fabric::Arrays arrays_;
  std::vector<Cable> cables_;
  std::vector<Product> products_;  // first those of the family's tiers, as the spec gives them
  std::map<std::tuple<Tier, Bandwidth, Medium, double>, std::uint32_t> other_products_;
  std::uint32_t built_in_product_ = none;
  std::vector<std::uint32_t> role_counts_;  // in the latest group
};

}  // namespace fabricheck
