#include "sim/network/flow/alone.hpp"

#include <algorithm>

namespace fabricheck {
namespace {

struct Member {
  FlowId id;
  double start, left, rate;
};

struct Use {
  LinkId link;
  double share;
  Member* member;
};

// Progressive filling: the link that allows the lowest common rate fixes its flows at that rate, again and again.
// Members that want a rate have a negative one. `uses` is sorted by link.
void fill_rates(const std::vector<Use>& uses, std::span<const double> capacities) {
  while (true) {
    double lowest = never;
    std::span<const Use> tightest;
    for (auto first = uses.begin(), last = first; first != uses.end(); first = last) {
      double room = capacities[index(first->link)];
      double shares = 0;
      for (; last != uses.end() && last->link == first->link; ++last) {
        if (last->member->rate < 0) shares += last->share;
        room -= std::max(0.0, last->member->rate) * last->share;
      }
      if (shares == 0 || room / shares >= lowest) continue;
      lowest = room / shares;
      tightest = {first, last};
    }
    if (tightest.empty()) return;
    for (const Use& use : tightest) {
      if (use.member->rate < 0) use.member->rate = std::max(0.0, lowest);
    }
  }
}

}  // namespace

double time_alone(const FlowTable& table, IdRange<FlowId> flows, std::span<const double> latencies,
                  std::span<const double> capacities) {
  std::vector<Member> members;
  for (const FlowId flow : flows) members.push_back({flow, latencies[members.size()], table.bytes(flow), 0});
  std::vector<Use> uses;
  for (Member& member : members) {
    for (const std::uint32_t hop : table.hops(member.id)) uses.push_back({table.link(hop), table.share(hop), &member});
  }
  std::stable_sort(uses.begin(), uses.end(), [](const Use& a, const Use& b) { return a.link < b.link; });

  for (double now = 0;;) {
    for (Member& member : members) member.rate = member.start <= now && member.left > 0 ? -1 : 0;
    fill_rates(uses, capacities);
    const auto next_event = [now](const Member& member) {
      if (member.start > now) return member.start;
      return member.rate > 0 ? now + member.left / member.rate : never;
    };
    double next = never;
    for (const Member& member : members) next = std::min(next, next_event(member));
    if (next == never) return now;
    for (Member& member : members) {
      if (member.rate > 0)
        member.left = next_event(member) <= end_of_instant(next) ? 0 : member.left - member.rate * (next - now);
    }
    now = next;
  }
}

}  // namespace fabricheck
