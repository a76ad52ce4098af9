// Divides the ports of a switch between the cables down and the cables up, which may differ in speed.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "common/tolerances.hpp"
#include "topology/families/clos/clos.hpp"

namespace fabricheck {
namespace {

class PortSplit {
 public:
  PortSplit(const FabricSpec& spec, Role role, bool is_top) : tree_(tree_of(spec)), role_(role) {
    const std::size_t height = role->level - 1U;
    use_.below = spec.speed(tree_tiers.at(height));
    use_.above = is_top ? use_.below : spec.speed(tree_tiers.at(height + 1));
    use_.model = SwitchModel::of(spec, role, std::max(use_.below, use_.above));
    radix_down_ = use_.model.require_radix(spec, use_.below);
    radix_up_ = use_.model.require_radix(spec, use_.above);
  }

  [[nodiscard]] SwitchUse at_the_top() const {
    const Count down = given().down.value_or(radix_down_);
    if (down <= radix_down_) return with(down, 0);
    throw bad_key(key(".down"), fmt::format("{} of {} do not fit in {}; the most is {}", counted(down, "cable"),
                                            gbps(use_.below), use_.model.description(), radix_down_));
  }

  [[nodiscard]] SwitchUse below_the_top() const {
    const auto [down, up] = given();
    if (!down && !up) return by_ratio();
    const bool rounds_up = tree_.rounding == Rounding::up;
    const double downs_per_up = ratio() * use_.above.bytes_per_second / use_.below.bytes_per_second;
    const SwitchUse use = with(down ? *down : rounded(real(up.value_or(0)) * downs_per_up, !rounds_up),
                               up ? *up : rounded(real(down.value_or(0)) / downs_per_up, rounds_up));
    const std::string place = key(down && up ? "" : (down ? ".down" : ".up"));
    if (use.down == 0 || use.up == 0) {
      throw bad_key(place, fmt::format("at {:g}:1 this leaves no cable {}; give more, or give both `down` and `up`",
                                       ratio(), down ? "up" : "down"));
    }
    if (use.down > room_down(use.up)) throw bad_key(place, why_too_many(use, down && up));
    return use;
  }

 private:
  [[nodiscard]] const CableCounts& given() const {
    return role_ == leaf_switch ? tree_.leaf : (role_ == spine_switch ? tree_.spine : tree_.core);
  }
  [[nodiscard]] double ratio() const {
    return role_ == leaf_switch ? tree_.leaf_oversubscription : tree_.spine_oversubscription;
  }
  [[nodiscard]] std::string key(std::string_view last) const {
    return fmt::format("fabric.{}{}", name_of(role_), last);
  }
  static std::string gbps(Bandwidth speed) { return format_gbps(speed.gbps()); }

  static Count rounded(double exact, bool upwards) {
    constexpr double slack = tolerance::rounding;
    const double whole = upwards ? std::ceil(exact * (1 - slack)) : std::floor(exact * (1 + slack));
    return static_cast<Count>(std::min(whole, real(max_sized_endpoints)));
  }

  [[nodiscard]] Count room_down(Count up) const {
    return up < radix_up_ ? (radix_up_ - up) * radix_down_ / radix_up_ : 0;
  }
  [[nodiscard]] Count room_up(Count down) const {
    return down < radix_down_ ? (radix_down_ - down) * radix_up_ / radix_down_ : 0;
  }

  [[nodiscard]] SwitchUse with(Count down, Count up) const { return {use_.model, down, up, use_.below, use_.above}; }

  // Each further uplink lowers the ratio.
  [[nodiscard]] SwitchUse by_ratio() const {
    constexpr double slack = tolerance::rounding;  // 48 ports at 1.4:1 have 20 up, whichever way they are rounded
    const bool rounds_up = tree_.rounding == Rounding::up;
    Count above_ratio = 0;  // the most uplinks that give a ratio above the one asked for, or equal when rounding down
    for (Count step = std::bit_floor(radix_up_); step > 0; step /= 2) {
      const Count up = above_ratio + step;
      if (with(room_down(up), up).ratio() > ratio() * (rounds_up ? 1 + slack : 1 - slack)) above_ratio = up;
    }
    const Count up = above_ratio + (rounds_up ? 1 : 0);
    if (up > 0 && room_down(up) > 0) return with(room_down(up), up);
    throw bad_key("fabric.oversubscription",
                  fmt::format("a {} of radix {} has no port left for one direction at {:g}:1; change the ratio, "
                              "the rounding or the switch",
                              name_of(role_), radix_down_, ratio()));
  }

  // It is a bisection, a bit at a time.
  static Count fewest_ports(const SwitchUse& use) {
    Count too_few = 0;
    for (Count step = Count{1} << 62U; step > 0; step /= 2) {
      const SwitchModel model{use.model.role, too_few + step, use.model.port_speed};
      const double filled = real(use.down) / model.radix_at(use.below) + real(use.up) / model.radix_at(use.above);
      if (filled > 1 + tolerance::rounding) too_few = model.ports;
    }
    return too_few + 1;
  }

  [[nodiscard]] std::string why_too_many(const SwitchUse& use, bool are_both_given) const {
    std::vector<std::string> options;
    if (room_down(use.up) > 0) options.push_back(fmt::format("{} down with {} up", room_down(use.up), use.up));
    if (room_up(use.down) > 0) options.push_back(fmt::format("{} down with {} up", use.down, room_up(use.down)));
    options.push_back("a switch of " + counted(fewest_ports(use), "such port"));
    return fmt::format("{} down at {} and {} up at {}{} do not fit in {}; what would fit is {}",
                       counted(use.down, "cable"), gbps(use.below), format_count(use.up), gbps(use.above),
                       are_both_given ? "" : fmt::format(", for {:g}:1,", ratio()), use.model.description(),
                       join(options, ", or "));
  }

  const TreeSpec& tree_;
  Role role_;
  SwitchUse use_;
  Count radix_down_, radix_up_;
};

}  // namespace

SwitchUse use_of_switch(const FabricSpec& spec, Role role, Count tiers) {
  if (role->level > tiers) return {};
  const bool is_top = role->level == tiers;
  const PortSplit split(spec, role, is_top);
  return is_top ? split.at_the_top() : split.below_the_top();
}

}  // namespace fabricheck
