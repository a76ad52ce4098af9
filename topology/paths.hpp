// Routing has two halves. A family offers, switch by switch, the hops that lead on to a destination; a policy picks.
#pragma once

#include <vector>

#include "topology/fabric.hpp"

namespace fabricheck {

struct Destination {
  EndpointId endpoint;
  VertexId last_switch;
  LinkId last_link;

  Destination(const Fabric& fabric, EndpointId to)
      : endpoint(to), last_switch(fabric.switch_of(to)), last_link(fabric.downlink(to)) {}
};

// Where a flow is. In a fabric with groups it also carries the decisions that take several hops to carry out.
struct Position {
  VertexId at;
  LinkId global_link = no_link;  // the global link that it is making for
  std::uint32_t detour = none;   // the group that it must visit first

  auto operator<=>(const Position&) const = default;
};

struct NextHop {
  LinkId link;  // `no_link` if the flow stays where it is, and only takes such a decision
  Position next;
};

// The hops on offer at one position, all of equal cost. Most often they are a run of one switch's links.
class Choices {
 public:
  // Link i of the run leads to switch `first_target` + i mod `targets`. Saying so saves a look-up in the graph.
  void offer_run(LinkId first, std::uint32_t count, VertexId first_target, std::uint32_t targets) {
    first_ = first;
    count_ = count;
    first_target_ = first_target;
    targets_ = targets;
  }
  void clear() {
    offer_run(no_link, 0, {}, 0);
    listed_.clear();
    in_order = 0;
  }
  void offer(NextHop hop) {
    listed_.push_back(hop);
    ++count_;
  }

  [[nodiscard]] std::uint32_t size() const { return count_; }
  [[nodiscard]] LinkId link(std::uint32_t choice) const {
    return first_ == no_link ? listed_[choice].link : LinkId{index(first_) + choice};
  }
  NextHop operator[](std::uint32_t choice) const {
    if (first_ == no_link) return listed_[choice];
    return {LinkId{index(first_) + choice},
            {VertexId{index(first_target_) + (choice < targets_ ? choice : choice % targets_)}}};
  }

  std::uint32_t deterministic = 0;  // the hop that static routing takes
  std::uint32_t in_order = 0;       // if above 0, only the first so many keep to the order of a torus's dimensions

 private:
  LinkId first_ = no_link;
  VertexId first_target_{};
  std::uint32_t count_ = 0, targets_ = 0;
  std::vector<NextHop> listed_;
};

// Nothing here is stored per pair of endpoints. Which hops are on offer may depend on the destination's switch, but not
// on its port. In a fabric without groups, links that are alike (see bundles.hpp) must be offered together.
class Paths {
 public:
  virtual ~Paths() = default;

  // Fills the empty `choices` for a flow that is not yet at the destination's switch.
  virtual void offer(const Position& position, const Destination& destination, Choices& choices) = 0;
};

}  // namespace fabricheck
