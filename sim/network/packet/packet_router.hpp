// The choices that switches make for each packet, under the policies whose flows the flow model splits.
//
// A switch knows only its own outputs, apart from the global cables of its group. Where the family's paths are all
// dead, a packet takes the shortest live ones.
#pragma once

#include "common/random.hpp"
#include "sim/network/packet/links.hpp"
#include "topology/routing/detour.hpp"

namespace fabricheck {

class PacketRouter {
 public:
  PacketRouter(const Links& links, const PacketEvents& events, const RoutingSpec& spec, PolicyInfo::PerPacket policy);

  [[nodiscard]] bool watches_load() const { return policy_.takes_least_loaded || policy_.detours == Detours::by_load; }

  // The link on which a packet that has just arrived goes on, or `no_link` at its last switch.
  LinkId choose(PacketId id, LinkId in, EndpointId to, bool is_first_switch) {
    const VertexId at = fabric_.target(in);
    if (!is_plain_) return choose_with_header(id, {at}, to, is_first_switch);
    const Destination destination(fabric_, to);
    if (at == destination.last_switch) return no_link;
    choices_.clear();
    paths_->offer({at}, destination, choices_);
    return choices_.link(pick(choices_.size(), [this](std::uint32_t choice) { return choices_.link(choice); }));
  }

 private:
  // What a packet carries from switch to switch.
  struct Header {
    Position position{};
    EndpointId via{none};  // on the switch that it must visit first
    bool avoids_the_dead = false;
  };

  // The live hops from one position to one switch.
  struct Offer {
    Position position{VertexId{none}};
    VertexId goal{};
    bool avoids_the_dead = false;
    std::vector<NextHop> hops{};
  };

  std::uint32_t draw(std::uint32_t count) { return narrow((scramble(++draws_) >> 32U) * count >> 32U); }

  // The search for the least load begins at a drawn choice, since ties that always fell alike would collide.
  template <class LinkOf>
  std::uint32_t pick(std::uint32_t count, LinkOf link_of) {
    if (count == 1) return 0;
    std::uint32_t best = draw(count);
    if (!policy_.takes_least_loaded) return best;
    double least = load_of(link_of(best));
    for (std::uint32_t tried = 1, choice = best; tried < count && least > 0; ++tried) {
      if (++choice == count) choice = 0;
      if (const double load = load_of(link_of(choice)); load < least) {
        least = load;
        best = choice;
      }
    }
    return best;
  }

  // Both are times. The second adds the bytes for which no credit is back, or a paused buffer.
  [[nodiscard]] double wait_at(LinkId link) const;
  [[nodiscard]] double load_of(LinkId link) const;

  LinkId choose_with_header(PacketId id, const Position& at, EndpointId destination, bool is_first_switch);
  LinkId choose_first(Header& header, EndpointId destination);
  bool draw_detour(Header& header, EndpointId destination);
  LinkId move_on(Header& header, EndpointId destination);
  const std::vector<NextHop>& live_hops(const Header& header, EndpointId goal);

  const Links& links_;
  const PacketEvents& events_;
  const Fabric& fabric_;
  PolicyInfo::PerPacket policy_;
  bool is_plain_;  // a packet needs no header, and every hop on offer is live and quick to find
  std::uint64_t draws_;
  std::unique_ptr<Paths> paths_, live_paths_;
  Choices choices_;
  RouteState route_;
  Intermediates intermediates_;
  LargeVector<Header> headers_;  // by packet
  std::vector<Offer> offers_;    // a cache
};

}  // namespace fabricheck
