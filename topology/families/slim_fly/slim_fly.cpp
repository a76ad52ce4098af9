// Slim Fly (Besta and Hoefler, SC 2014): the graphs of McKay, Miller and Širáň, whose diameter is 2. Switch (s, u, v)
// has the number (s q + u) q + v.
#include <fmt/format.h>

#include "topology/families/direct/direct.hpp"
#include "topology/families/dragonfly/kinds.hpp"
#include "topology/families/slim_fly/galois_field.hpp"
#include "topology/routing/shortest_paths.hpp"

namespace fabricheck {
namespace {

struct SlimFlySpec {
  Count q = 3, endpoints_per_switch = 1;

  // (q - delta) / 2, where q = 4 w + delta.
  [[nodiscard]] Count local_cables() const { return (q + 1) / 4 * 2; }
  [[nodiscard]] Count degree() const { return q + local_cables(); }
};

const SlimFlySpec& slim_fly_of(const FabricSpec& spec) { return std::any_cast<const SlimFlySpec&>(spec.parameters); }

void read_q(KeyReader& keys, const std::string& path, SlimFlySpec& spec) {
  const Count q = keys.count(path).value_or(3);
  Count below = q;
  Count above = q;
  while (prime_of(below) == 0) --below;
  while (prime_of(above) == 0) ++above;
  if (below != q) keys.fail(path, fmt::format("{} is no power of a prime; {} or {} would be", q, below, above));
  spec.q = below;
}

const KeyTable<SlimFlySpec>& slim_fly_keys() {
  // clang-format off
  static const KeyTable<SlimFlySpec> table{"Slim Flies", {
    KeyOf<SlimFlySpec>("fabric.q", KeyType::count, "A power of a prime; there are 2 q² switches", read_q)
        .at_least(3).at_most(8192).required().only_for("Slim Flies")}};
  // clang-format on
  return table;
}

class SlimFlyFamily final : public Family {
 public:
  [[nodiscard]] std::vector<std::string> names() const override { return {"slim-fly"}; }
  [[nodiscard]] Kinds kinds() const override { return {{}, {Tier::endpoint, Tier::local, global_cable}}; }
  [[nodiscard]] KeySection keys() const override { return slim_fly_keys().section(); }

  void read(KeyReader& keys, FabricSpec& spec) const override {
    spec.server = read_servers(keys);
    SlimFlySpec& own = spec.parameters.emplace<SlimFlySpec>();
    slim_fly_keys().read(keys, own);
    keys.assume("fabric.endpoints_per_switch", {std::to_string(ceil_div(own.degree(), 2))});
    own.endpoints_per_switch = keys.count("fabric.endpoints_per_switch").value_or(1);
    read_direct_hardware(keys, spec, own.endpoints_per_switch + own.degree());
  }

  // The bisection is that of the cut which halves the values of u on both sides, and so an upper bound.
  [[nodiscard]] Sizing size(const FabricSpec& spec) const override {
    const SlimFlySpec& own = slim_fly_of(spec);
    const Count q = own.q;
    const double global = spec.cable(global_cable).latency.seconds;
    const double local = spec.cable(Tier::local).latency.seconds;
    Sizing sizing = size_direct({2 * q * q,
                                 own.endpoints_per_switch,
                                 {{Tier::local, own.local_cables()}, {global_cable, q}},
                                 2,
                                 2 - real(own.degree()) / real(2 * q * q - 1),
                                 {real(q * ceil_div(q * q, 2)) * spec.speed(global_cable).bytes_per_second},
                                 {std::max({2 * global, global + local, q > 3 ? 2 * local : 0})},
                                 fmt::format("q = {}, with {} cables to other switches", q, own.degree())},
                                spec);
    sizing.parameters.push_back({"q", q});
    return sizing;
  }

  [[nodiscard]] Fabric build(const FabricSpec& spec) const override {
    const SlimFlySpec& own = slim_fly_of(spec);
    const std::uint32_t q = narrow(own.q);
    const GaloisField field(q);
    const auto number = [q](Count s, Count u, Count v) { return (s * q + u) * q + v; };
    DirectWiring wiring(spec, own.endpoints_per_switch, {.grid = Grid({q, q, 2}), .balances_routes = true});
    const std::uint32_t local = narrow(own.local_cables());
    for (std::uint32_t line = 0; line < 2 * q; ++line) {
      for (std::uint32_t v = 0; v < q; ++v) {
        for (std::uint32_t i = 0; i < local; ++i) {
          const std::uint32_t exponent = 2 * i - (q % 4 == 3 && 2 * i >= local ? 1 : 0);
          const std::uint32_t other = field.add(v, field.power(exponent + line / q));
          if (v < other) wiring.join(number(0, line, v), number(0, line, other), Tier::local);
        }
      }
    }
    for (std::uint32_t x = 0; x < q; ++x) {
      for (std::uint32_t a = 0; a < q; ++a) {
        for (std::uint32_t c = 0; c < q; ++c)
          wiring.join(number(0, x, field.add(field.multiply(a, x), c)), number(1, a, c), global_cable);
      }
    }
    return std::move(wiring).finish();
  }

  [[nodiscard]] std::unique_ptr<Paths> paths(const FabricSpec& /*spec*/, const Fabric& fabric) const override {
    return std::make_unique<ShortestPaths>(fabric, ShortestPaths::Turns::any);
  }
};

}  // namespace

const Family* slim_fly_family() {
  static const SlimFlyFamily family;
  return &family;
}

}  // namespace fabricheck
