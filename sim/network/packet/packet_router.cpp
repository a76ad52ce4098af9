#include "sim/network/packet/packet_router.hpp"

#include "topology/family.hpp"
#include "topology/routing/shortest_paths.hpp"

namespace fabricheck {

PacketRouter::PacketRouter(const Links& links, const PacketEvents& events, const RoutingSpec& spec,
                           PolicyInfo::PerPacket policy)
    : links_(links),
      events_(events),
      fabric_(links.network.fabric),
      policy_(policy),
      is_plain_(policy.detours == Detours::off && !links.network.may_lack_paths && fabric_.group_count() == 0 &&
                fabric_.is_tree() && fabric_.traits().is_designed),
      draws_(stream_seed(spec.seed, Stream::routing)),
      paths_(links.network.spec.family->paths(links.network.spec, fabric_)),
      route_(links.network),
      intermediates_(links.network),
      offers_(is_plain_ ? 0 : std::bit_ceil(std::min<std::size_t>(16 * links.states.size(), 1U << 19U))) {}

double PacketRouter::wait_at(LinkId link) const {
  const LinkState& state = links_.at(link);
  return static_cast<double>(state.queued) * links_.kinds[state.kind].ps_per_byte +
         static_cast<double>(std::max<Picoseconds>(0, state.busy_until - events_.now()));
}

double PacketRouter::load_of(LinkId link) const {
  const auto buffer = static_cast<std::int64_t>(links_.spec.buffer);
  std::int64_t in_use = 0;
  for (LaneId lane = 0; lane < links_.lane_count(); ++lane)
    in_use += std::max<std::int64_t>(0, buffer - links_.lane(link, lane).credits);
  return wait_at(link) + static_cast<double>(in_use) * links_.kind_of(link).ps_per_byte;
}

LinkId PacketRouter::choose_with_header(PacketId id, const Position& at, EndpointId destination, bool is_first_switch) {
  if (id >= headers_.size()) headers_.resize(links_.packets.size());
  Header& header = headers_[id];
  if (!is_first_switch) return move_on(header, destination);
  header = {at};
  return policy_.detours == Detours::off ? move_on(header, destination) : choose_first(header, destination);
}

// UGAL takes the minimal path unless its first queue is over twice the detour's, by more than a packet.
LinkId PacketRouter::choose_first(Header& header, EndpointId destination) {
  Header around = header;
  if (policy_.detours == Detours::always)
    return move_on(header = draw_detour(around, destination) ? around : header, destination);

  const LinkId minimal = move_on(header, destination);
  if (minimal == no_link) return no_link;
  const double excess = wait_at(minimal) - real(links_.spec.full_packet()) * links_.kind_of(minimal).ps_per_byte;
  if (excess <= 0 || !draw_detour(around, destination)) return minimal;
  const LinkId other = move_on(around, destination);
  if (excess <= 2 * wait_at(other)) return minimal;
  header = around;
  return other;
}

bool PacketRouter::draw_detour(Header& header, EndpointId destination) {
  const VertexId at = header.position.at;
  route_.begin(*paths_, {.destination = destination});
  const std::uint32_t count = intermediates_.count(at, route_.destination().last_switch);
  if (count == 0) return false;
  if (!intermediates_.are_groups()) {
    header.via = intermediates_.joined_to(at)[draw(count)];
    return true;
  }
  // Dead groups are drawn again, and in the end all are tried in turn.
  for (std::uint32_t tries = 0; tries < 2 * count; ++tries) {
    header.position =
        intermediates_.by_group(at, fabric_.switch_of(destination), tries < count ? draw(count) : tries - count);
    if (!live_hops(header, destination).empty()) return true;
  }
  return false;
}

LinkId PacketRouter::move_on(Header& header, EndpointId destination) {
  if (header.via != EndpointId{none} && header.position.at == fabric_.switch_of(header.via)) header = {header.position};
  const EndpointId goal = header.via == EndpointId{none} ? destination : header.via;
  if (header.position.at == fabric_.switch_of(goal)) return no_link;
  while (true) {
    const std::vector<NextHop>& hops = live_hops(header, goal);
    if (hops.empty()) {
      FABRICHECK_ASSERT(!header.avoids_the_dead);
      header.avoids_the_dead = true;
      continue;
    }
    const NextHop& hop = hops[pick(narrow(hops.size()), [&hops](std::uint32_t choice) {
      return hops[choice].link != no_link ? hops[choice].link : hops[choice].next.global_link;
    })];
    header.position = hop.next;
    if (hop.link != no_link) return hop.link;
  }
}

// The result holds until the next call.
const std::vector<NextHop>& PacketRouter::live_hops(const Header& header, EndpointId goal) {
  const Position& position = header.position;
  const VertexId last = fabric_.switch_of(goal);
  const std::uint64_t hash = scramble((Count{index(position.at)} << 32U | index(last)) ^
                                      scramble(Count{index(position.global_link)} << 32U | position.detour)) +
                             (header.avoids_the_dead ? 1 : 0);
  Offer& offer = offers_[hash & (offers_.size() - 1)];
  if (offer.position == position && offer.goal == last && offer.avoids_the_dead == header.avoids_the_dead)
    return offer.hops;

  const Network& network = links_.network;
  if (header.avoids_the_dead && !live_paths_)
    live_paths_ = std::make_unique<ShortestPaths>(fabric_, ShortestPaths::Turns::any, network.capacities);
  route_.begin(header.avoids_the_dead ? *live_paths_ : *paths_, {.destination = goal});
  offer.position = position;
  offer.goal = last;
  offer.avoids_the_dead = header.avoids_the_dead;
  offer.hops.clear();
  const Choices& choices = route_.choices(position);
  for (std::uint32_t i = 0; i < choices.size(); ++i) {
    // The halves of a detour keep to the order of a torus's dimensions, if they can.
    if (policy_.detours != Detours::off && i == choices.in_order && !offer.hops.empty()) break;
    if (!network.may_lack_paths || route_.is_live(choices[i])) offer.hops.push_back(choices[i]);
  }
  return offer.hops;
}

}  // namespace fabricheck
