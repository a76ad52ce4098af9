#include "sim/network/packet/back_pressure.hpp"

#include <fmt/format.h>

#include <set>

#include "common/text.hpp"

namespace fabricheck {

BackPressure::Waits BackPressure::find_waits(std::map<Channel, bool>& queues) const {
  Waits waits;
  const auto add = [&](const Channel& out, PacketId first) {
    bool& has_own = queues[out];
    for (PacketId id = first; id != none; id = links_.packets[id].next) {
      const Packet& packet = links_.packets[id];
      has_own = has_own || hosts_.is_own(packet);
      if (packet.in == no_link || !links_.kind_of(packet.in).has_buffer) continue;
      const Channel in(packet.in, links_.lane_for(packet.lane));
      std::int64_t& bytes = waits[in][out] += packet.bytes;
      if (links_.inputs.empty()) continue;
      for (PacketId behind = links_.inputs[in.second][index(in.first)].first; behind != none;
           behind = links_.packets[behind].next) {
        bytes += links_.packets[behind].bytes;
        has_own = has_own || hosts_.is_own(links_.packets[behind]);
      }
    }
  };
  for (const LinkId link : links_.with_queues) {
    for (LaneId lane = 0; lane < links_.lane_count(); ++lane) {
      for (PacketId id = links_.lane(link, lane).first; id != none; id = links_.packets[id].next_turn)
        add({link, lane}, id);
    }
  }
  return waits;
}

// Under PFC a link that is held up runs in bursts, between which its buffer stays well filled.
bool BackPressure::is_held_up(const Channel& channel) const {
  const Lane& lane = links_.lane(channel.first, channel.second);
  if (links_.tallies[index(channel.first)].stalled == 0 && !links_.at(channel.first).is_stalled) return false;
  if (links_.spec.flow_control == FlowControl::pfc)
    return lane.credits < 0 || lane.held > static_cast<std::int32_t>(links_.spec.resume / 2);
  return lane.credits < static_cast<std::int32_t>(links_.spec.full_packet());
}

// A channel is dead if its buffer cannot make room without the packets that wait for dead channels. This starts from
// all that lack credits, and strikes out the others.
std::vector<LinkId> BackPressure::find_cycle(const Waits& waits) const {
  std::set<Channel> dead;
  for (const auto& [channel, outs] : waits) {
    const Lane& lane = links_.lane(channel.first, channel.second);
    if (lane.first != none && lane.credits < links_.packets[lane.first].bytes) dead.insert(channel);
  }
  const auto can_make_room = [&](const Channel& channel) {
    std::int64_t stuck = 0;
    for (const auto& [out, bytes] : waits.at(channel)) stuck += dead.contains(out) ? bytes : 0;
    const Lane& lane = links_.lane(channel.first, channel.second);
    if (links_.spec.flow_control == FlowControl::pfc)
      return !lane.has_sent_pause || stuck <= static_cast<std::int64_t>(links_.spec.resume);
    return stuck + links_.packets[lane.first].bytes <= static_cast<std::int64_t>(links_.spec.buffer);
  };
  for (std::size_t before = 0; before != dead.size();) {
    before = dead.size();
    for (auto channel = dead.begin(); channel != dead.end();)
      channel = can_make_room(*channel) ? dead.erase(channel) : std::next(channel);
  }
  if (dead.empty()) return {};

  std::vector<Channel> path;
  Channel at = *dead.begin();
  for (; std::ranges::count(path, at) == 0;) {
    path.push_back(at);
    at = std::ranges::find_if(waits.at(at), [&dead](const auto& wait) { return dead.contains(wait.first); })->first;
  }
  std::vector<LinkId> cycle;
  std::for_each(std::ranges::find(path, at), path.end(), [&cycle](const Channel& one) { cycle.push_back(one.first); });
  return cycle;
}

void BackPressure::fail(Picoseconds now) const {
  std::map<Channel, bool> queues;
  const std::vector<LinkId> cycle = find_cycle(find_waits(queues));
  FABRICHECK_ASSERT(links_.lacks_lanes && !cycle.empty());
  std::vector<std::string> names;
  names.reserve(cycle.size());
  for (const LinkId link : cycle) names.push_back(links_.network.fabric.name(link));
  throw unroutable(fmt::format(
      "a deadlock by {}: the buffer of each of these links is full of packets that wait for the "
      "next: {}, and back to {}. This routing needs more than {}; raise fabric.packets.lanes, or leave it out",
      format_seconds(seconds_of(now), 3), join(names, ", "), names.front(), counted(links_.last_lane + 1U, "lane")));
}

void BackPressure::sample(Picoseconds now) {
  constexpr Count hops_for_a_look = 256, free_looks = 100'000;  // each look is at one packet
  if (work_ > free_looks + links_.hops / hops_for_a_look) return;
  work_ += links_.with_queues.size() / 16;
  if (std::ranges::none_of(links_.with_queues, [this](LinkId link) { return links_.at(link).is_stalled; })) return;
  work_ += hosts_.packets_under_way();
  std::map<Channel, bool> queues;
  const Waits waits = find_waits(queues);

  // A frame that lifts a pause may be on its way, so a cycle counts only if it lasts.
  const bool has_cycle = links_.lacks_lanes && !find_cycle(waits).empty();
  if (std::exchange(saw_cycle_, has_cycle) && has_cycle) fail(now);

  std::map<LinkId, std::set<LinkId>> trees;
  for (const auto& [start, has_own] : queues) {
    if (!is_held_up(start)) continue;
    constexpr int longest_branch = 256;
    Channel at = start;
    for (int steps = 0; steps < longest_branch && is_held_up(at) && waits.contains(at); ++steps) {
      const auto& [next, bytes] =
          *std::ranges::max_element(waits.at(at), {}, [](const auto& wait) { return wait.second; });
      if (8 * static_cast<Count>(bytes) < links_.spec.buffer) break;
      at = next;
    }
    if (has_own) ++roots_[at.first].votes;
    trees[at.first].insert(start.first);
  }
  for (const auto& [root, tree] : trees)
    roots_[root].most_links = std::max<Count>(roots_[root].most_links, tree.size());
}

void BackPressure::report(PacketSummary& summary) const {
  const auto root = std::ranges::max_element(roots_, {}, [](const auto& one) { return one.second.votes; });
  if (root == roots_.end() || root->second.votes == 0) return;
  summary.root = root->first;
  summary.links_held_up = root->second.most_links;
  const LinkKind& kind = links_.kind_of(summary.root);
  if (!kind.has_buffer || links_.spec.flow_control != FlowControl::credits) return;
  const double packets = links_.spec.switching == Switching::cut_through ? 1 : 2;
  const double round_trip =
      static_cast<double>(kind.latency + kind.cable) / kind.ps_per_byte + packets * real(links_.spec.full_packet());
  if (round_trip > real(links_.spec.buffer)) summary.buffer_needed = static_cast<Bytes>(rounded(round_trip));
}

}  // namespace fabricheck
