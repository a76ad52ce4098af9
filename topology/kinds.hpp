// The kinds of switch and cable. A family defines its own as constants, and all other code asks for their properties.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "common/names.hpp"

namespace fabricheck {

enum class Medium : std::uint8_t { copper, pluggable, aoc };
inline constexpr auto medium_names =
    std::to_array<Named<Medium>>({{Medium::copper, "copper"}, {Medium::pluggable, "pluggable"}, {Medium::aoc, "aoc"}});
constexpr std::string_view name_of(Medium value) { return name_in(medium_names, value); }

// A kind is known by its address, so this member keeps it from being copied.
struct NotCopyable {
  NotCopyable() = default;
  NotCopyable(const NotCopyable&) = delete;
};

// A kind that a family lists gets the keys `fabric.NAME` and `fabric.prices.NAME`, and the column `NAME_switches`.
struct SwitchKind {
  std::string_view name;
  std::uint8_t level = 1;   // 0 in a server, 1 where endpoints plug in, and one more for each tier above that
  bool is_in_tree = false;  // its level is its distance from the endpoints, which the census checks
  std::string_view fabrics{}, designed_fabrics{};  // the fabrics that have it, as the reference page names them
  NotCopyable identity{};

  [[nodiscard]] constexpr bool is_leaf() const { return is_in_tree && level == 1; }
  [[nodiscard]] constexpr bool is_spine() const { return is_in_tree && level == 2; }
};

// What a cable joins. Parts lists are in this order.
enum class CableSpan : std::uint8_t { endpoint, between_levels, within_group, between_groups, scale_up };

// A kind that a family lists gets keys under `fabric.link_speed`, `fabric.cables` and `fabric.cable_latency`, and the
// column `NAME_links`.
struct CableKind {
  std::string_view name;
  CableSpan span = CableSpan::within_group;
  std::uint8_t level = 0;                 // of its lower end, if it runs between levels
  Medium medium = Medium::copper;         // unless the user gives another
  const CableKind* below = nullptr;       // the kind whose speed it has by default; the endpoints', if null
  std::string_view meaning{}, fabrics{};  // where it runs and which fabrics have it, for the reference page
  NotCopyable identity{};
};

// What a vertex is: a reference to its kind. The kinds here belong to no one family.
class Role {
 public:
  static constexpr SwitchKind endpoint{.name = "endpoint", .level = 0};
  static constexpr SwitchKind accelerator{.name = "accelerator", .level = 0};
  static constexpr SwitchKind scale_up_switch{.name = "scale-up"};
  static constexpr SwitchKind router{.name = "switch"};  // a switch with no keys or column of its own
  // The router inside an accelerator that forwards. It has a switch's latency, but no count, power or price.
  static constexpr SwitchKind built_in{.name = "accelerator"};

  constexpr Role(const SwitchKind& kind = endpoint) : kind_(&kind) {}  // NOLINT(google-explicit-constructor)
  constexpr const SwitchKind* operator->() const { return kind_; }

  friend constexpr bool operator==(Role a, Role b) { return a.kind_ == b.kind_; }
  friend constexpr std::strong_ordering operator<=>(Role a, Role b) {
    return a == b ? std::strong_ordering::equal : std::tie(a->level, a->name) <=> std::tie(b->level, b->name);
  }

 private:
  const SwitchKind* kind_;
};

// Where a cable runs: a reference to its kind. The kinds here belong to no one family.
class Tier {
 public:
  static constexpr CableKind endpoint{
      .name = "endpoint", .span = CableSpan::endpoint, .meaning = "From server to switch"};
  static constexpr CableKind scale_up{.name = "scale-up", .span = CableSpan::scale_up};
  static constexpr CableKind local{.name = "local",
                                   .meaning = "Between switches or accelerators of one level or group",
                                   .fabrics = "every kind but the trees"};

  constexpr Tier(const CableKind& kind = endpoint) : kind_(&kind) {}  // NOLINT(google-explicit-constructor)
  constexpr const CableKind* operator->() const { return kind_; }
  [[nodiscard]] constexpr Tier below() const { return kind_->below != nullptr ? *kind_->below : endpoint; }

  friend constexpr bool operator==(Tier a, Tier b) { return a.kind_ == b.kind_; }
  friend constexpr std::strong_ordering operator<=>(Tier a, Tier b) {
    if (a == b) return std::strong_ordering::equal;
    return std::tie(a->span, a->level, a->name) <=> std::tie(b->span, b->level, b->name);
  }

 private:
  const CableKind* kind_;
};

constexpr std::string_view name_of(Role role) { return role->name; }
constexpr std::string_view name_of(Tier tier) { return tier->name; }

// A tier's name as a key or a column spells it, such as leaf_spine.
inline std::string key_name(Tier tier) {
  std::string name(tier->name);
  std::ranges::replace(name, '-', '_');
  return name;
}

// The kinds that have keys and columns in a family. The first tier is the endpoints'.
struct Kinds {
  std::vector<Role> roles;
  std::vector<Tier> tiers;

  // The names of the tiers, and then those of the roles.
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const Tier tier : tiers) all.emplace_back(tier->name);
    for (const Role role : roles) all.emplace_back(role->name);
    return all;
  }
};

}  // namespace fabricheck
