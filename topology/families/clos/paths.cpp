// Up-then-down paths on even wiring. The deterministic hop is d-mod-k: the uplink is given by the destination's
// position under its leaf, one tier higher by that leaf's position in its pod, and the way down mirrors the
// destination's way up.
#include "topology/families/clos/clos.hpp"
#include "topology/routing/shortest_paths.hpp"

namespace fabricheck {
namespace {

class EvenClosPaths : public Paths {
 public:
  explicit EvenClosPaths(const Fabric& fabric) : fabric_(fabric), switches_(fabric.switches().size()) {
    for (const VertexId vertex : fabric.switches()) survey(vertex);
    for (const Switch& lower : switches_) {
      for (std::uint32_t i = 0; i < lower.uppers; ++i) {
        Switch& upper = switches_[fabric.switch_index(lower.first_upper) + i];
        upper.column = lower.level == leaf_switch.level ? i : lower.column;
      }
    }
  }

  void offer(const Position& position, const Destination& destination, Choices& choices) override {
    const Switch& here = info(position.at);
    const Switch& leaf = info(destination.last_switch);
    const std::uint32_t leaf_port = index(destination.last_link) - leaf.first_down;
    const VertexId last_spine{index(leaf.first_upper) + here.column};
    if (here.level == leaf_switch.level) {
      go_up(here, leaf_port, choices);
    } else if (position.at == last_spine) {
      go_down(here, destination.last_switch, leaf_port, choices);
    } else if (here.level == spine_switch.level) {
      go_up(here, leaf.position, choices);
    } else {
      go_down(here, last_spine, leaf.position, choices);
    }
  }

 private:
  struct Switch {
    std::uint8_t level = 1;
    std::uint32_t first_down = 0, first_up = 0;  // links
    std::uint32_t up = 0;                        // uplinks
    VertexId first_upper{};                      // the switches above it are consecutive
    std::uint32_t uppers = 0;
    std::uint32_t parallel = 1;  // cables to each of them
    std::uint32_t position = 0;  // among the switches under them
    std::uint32_t column = 0;    // a spine's place in its pod, which the cores above it share
  };

  [[nodiscard]] const Switch& info(VertexId vertex) const { return switches_[fabric_.switch_index(vertex)]; }

  void survey(VertexId vertex) {
    Switch& self = switches_[fabric_.switch_index(vertex)];
    const IdRange<LinkId> links = fabric_.links(vertex);
    self.level = fabric_.vertex(vertex).level;
    self.first_down = index(links[0]);
    for (const LinkId link : links) self.up += fabric_.target(link) > vertex ? 1U : 0U;
    self.first_up = self.first_down + links.size() - self.up;
    if (self.up == 0) return;
    const LinkId first{self.first_up};
    self.first_upper = fabric_.target(first);
    self.uppers = index(fabric_.target(links[links.size() - 1])) - index(self.first_upper) + 1;
    self.parallel = self.up / self.uppers;
    self.position = (fabric_.port(fabric_.reverse(first)) - 1) / self.parallel;
  }

  static std::uint32_t uplink(const Switch& from, std::uint32_t number) {
    return number < from.up ? number : number % from.up;
  }

  static void go_up(const Switch& here, std::uint32_t number, Choices& choices) {
    choices.offer_run(LinkId{here.first_up}, here.up, here.first_upper, here.uppers);
    choices.deterministic = here.up == 0 ? 0 : uplink(here, number);
  }

  void go_down(const Switch& here, VertexId to, std::uint32_t number, Choices& choices) const {
    const Switch& lower = info(to);
    choices.offer_run(LinkId{here.first_down + lower.position * lower.parallel}, lower.parallel, to, 1);
    choices.deterministic = lower.parallel == 1 ? 0 : uplink(lower, number) / lower.uppers;
  }

  const Fabric& fabric_;
  std::vector<Switch> switches_;
};

}  // namespace

std::unique_ptr<Paths> ClosFamily::paths(const FabricSpec& spec, const Fabric& fabric) const {
  if (tree_of(spec).wiring == Wiring::minimal)
    return std::make_unique<ShortestPaths>(fabric, ShortestPaths::Turns::up_then_down);
  return std::make_unique<EvenClosPaths>(fabric);
}

}  // namespace fabricheck
