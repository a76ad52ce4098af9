#include "topology/routing/route_state.hpp"

namespace fabricheck {

std::vector<NextHop> RouteState::live_hops(const Position& position) {
  Choices offered;
  paths_->offer(position, destination_, offered);
  std::vector<NextHop> hops;
  hops.reserve(offered.size());
  for (std::uint32_t i = 0; i < offered.size(); ++i) {
    if (!network_.may_lack_paths || is_live(offered[i])) hops.push_back(offered[i]);
  }
  return hops;
}

// A depth-first search. Nearly always its first try succeeds.
bool RouteState::can_arrive(const Position& position) {
  if (has_arrived(position)) return true;
  if (dead_ends_.contains(position)) return false;
  Choices offered;
  paths_->offer(position, destination_, offered);
  for (std::uint32_t i = 0; i < offered.size(); ++i) {
    if (is_live(offered[i])) return true;
  }
  dead_ends_.insert(position);
  return false;
}

}  // namespace fabricheck
