// HyperX (Ahn, Binkert, Davis, McLaren and Schreiber, SC 2009): a grid in which every line of switches is fully joined.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "topology/families/direct/direct.hpp"

namespace fabricheck {
namespace {

struct HyperxSpec {
  Grid grid;
  std::vector<Count> links_per_pair;  // by dimension
  Count endpoints_per_switch = 1;

  [[nodiscard]] Count cables_per_switch() const {
    Count sum = 0;
    for (std::size_t i = 0; i < grid.dimensions(); ++i) sum += links_per_pair[i] * (grid.side(i) - 1);
    return sum;
  }
};

const HyperxSpec& hyperx_of(const FabricSpec& spec) { return std::any_cast<const HyperxSpec&>(spec.parameters); }

const KeyTable<HyperxSpec>& hyperx_keys() {
  // clang-format off
  static const KeyTable<HyperxSpec> table{"HyperX", {
    KeyOf<HyperxSpec>("fabric.links_per_pair", takes::count, &HyperxSpec::links_per_pair, "Cables between two switches of a line, for each dimension or for all")
        .otherwise("1").at_most(max_radix).only_for("HyperX")}};
  // clang-format on
  return table;
}

// Any dimension in which a flow is not yet right may come next. The deterministic hop corrects the first, on the cable
// that the destination's number picks.
class HyperxPaths : public Paths {
 public:
  HyperxPaths(HyperxSpec spec, const Fabric& fabric) : spec_(std::move(spec)), fabric_(fabric) {}

  void offer(const Position& position, const Destination& destination, Choices& choices) override {
    Count first_of_line = spec_.endpoints_per_switch;
    for (std::size_t i = 0; i < spec_.grid.dimensions(); ++i) {
      const Count own = spec_.grid.coordinate(fabric_.switch_index(position.at), i);
      const Count goal = spec_.grid.coordinate(fabric_.switch_index(destination.last_switch), i);
      const Count cables = spec_.links_per_pair[i];
      if (choices.size() == 0) choices.deterministic = fabric_.number_in_plane(destination.endpoint) % narrow(cables);
      for (Count cable = 0; cable < cables && own != goal; ++cable) {
        const LinkId link =
            fabric_.links(position.at)[narrow(first_of_line + (goal < own ? goal : goal - 1) * cables + cable)];
        choices.offer({link, {fabric_.target(link)}});
      }
      first_of_line += cables * (spec_.grid.side(i) - 1);
    }
  }

 private:
  HyperxSpec spec_;
  const Fabric& fabric_;
};

class HyperxFamily final : public Family {
 public:
  [[nodiscard]] std::vector<std::string> names() const override { return {"hyperx"}; }
  [[nodiscard]] Kinds kinds() const override { return {{}, {Tier::endpoint, Tier::local}}; }
  [[nodiscard]] KeySection keys() const override { return hyperx_keys().section(); }

  void read(KeyReader& keys, FabricSpec& spec) const override {
    spec.server = read_servers(keys);
    HyperxSpec& own = spec.parameters.emplace<HyperxSpec>();
    own.grid = Grid(read_dimensions(keys));
    hyperx_keys().read(keys, own);
    std::vector<Count>& links = own.links_per_pair;
    if (links.size() > 1 && links.size() != own.grid.dimensions())
      keys.fail("fabric.links_per_pair", "give one number, or one for each of fabric.dimensions");
    links.resize(own.grid.dimensions(), links.empty() ? 1 : links[0]);
    own.endpoints_per_switch = read_endpoints_per_switch(keys);
    read_direct_hardware(keys, spec, own.endpoints_per_switch + own.cables_per_switch());
  }

  // The bisection is exact for even sides, and otherwise a lower bound.
  [[nodiscard]] Sizing size(const FabricSpec& spec) const override {
    const HyperxSpec& own = hyperx_of(spec);
    const double n = real(own.grid.size());
    DirectShape shape{own.grid.size(), own.endpoints_per_switch, {{Tier::local, own.cables_per_switch()}}, 0, 0,
                      {HUGE_VAL}};
    for (std::size_t i = 0; i < own.grid.dimensions(); ++i) {
      const double side = real(own.grid.side(i));
      if (side == 1) continue;
      ++shape.diameter;
      shape.mean_distance += n / (n - 1) * (1 - 1 / side);
      shape.bisection = std::min(shape.bisection, Bandwidth{real(own.links_per_pair[i]) * side * n / 4 *
                                                            spec.speed(Tier::local).bytes_per_second});
    }
    shape.cables_on_path = {real(shape.diameter) * spec.cable(Tier::local).latency.seconds};
    shape.description = fmt::format("{} switches", fmt::join(own.grid.sides(), " x "));
    return size_direct(shape, spec);
  }

  [[nodiscard]] Fabric build(const FabricSpec& spec) const override {
    const auto& [grid, links_per_pair, endpoints] = hyperx_of(spec);
    DirectWiring wiring(spec, endpoints, {.grid = grid, .is_symmetric = true});
    for (std::size_t i = 0; i < grid.dimensions(); ++i) {
      for (std::uint32_t from = 0; from < grid.size(); ++from) {
        for (Count places = 1; places + grid.coordinate(from, i) < grid.side(i); ++places) {
          for (Count cable = 0; cable < links_per_pair[i]; ++cable)
            wiring.join(from, grid.moved(from, i, places), Tier::local);
        }
      }
    }
    return std::move(wiring).finish();
  }

  [[nodiscard]] std::unique_ptr<Paths> paths(const FabricSpec& spec, const Fabric& fabric) const override {
    return std::make_unique<HyperxPaths>(hyperx_of(spec), fabric);
  }
};

}  // namespace

const Family* hyperx_family() {
  static const HyperxFamily family;
  return &family;
}

}  // namespace fabricheck
