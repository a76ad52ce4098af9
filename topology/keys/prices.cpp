// The keys of the prices.
#include "topology/keys/fabric_keys.hpp"

namespace fabricheck {
namespace {

struct PriceKeys {
  const HasRole& has_role;
  std::vector<Price> prices{};
};

void read_price(KeyReader& keys, const std::string& path, PriceKeys& list) {
  const std::string item = path.substr(path.rfind('.') + 1);
  if (keys.is_map(path) && find_key(path + ".*") != nullptr) {
    for (const auto& [speed, each] : keys.numbers_by_speed(path)) list.prices.push_back({item, speed, each});
  } else if (const std::optional<double> each = keys.number(path)) {
    list.prices.push_back({item, std::nullopt, *each});
  }
}

const KeyTable<PriceKeys>& price_keys() {
  using Row = KeyOf<PriceKeys>;
  static const KeyTable<PriceKeys> table = [] {
    std::vector<Row> rows{
        Row("fabric.prices", KeyType::section, "In any one currency; with any of them, each parts list has a `cost`")
            .otherwise("none")
            .see("sizing.md#prices")};
    const auto add = [&rows](std::string_view item, std::string_view meaning) -> Row& {
      return rows.emplace_back("fabric.prices." + std::string(item), KeyType::number, meaning, read_price)
          .checked_by(require_decimal_point);
    };
    const auto add_by_speed = [&](std::string_view item, std::string_view meaning) {
      const std::string path = add(item, meaning).path;
      rows.emplace_back(path + ".*", KeyType::number, "The same at one speed, such as `400G`")
          .checked_by(require_decimal_point);
    };
    add("switch", "Of one switch");
    for (const Role role : tree_roles) {
      add(name_of(role), "Of one switch of this role")
          .otherwise("that of `switch`")
          .only_for("fabrics that have such switches",
                    [role](const PriceKeys& list, const KeyReader&) { return list.has_role(role); });
    }
    add_by_speed("transceiver", "Of one pluggable module; a cable has two");
    add_by_speed("fibre", "Of the fibre between two modules");
    add_by_speed("aoc", "Of one active optical cable");
    add_by_speed("copper", "Of one copper cable");
    add_by_speed("nic", "Of one endpoint");
    add("watt", "Of each watt of the parts list");
    return KeyTable<PriceKeys>{"Prices", rows};
  }();
  return table;
}

}  // namespace

KeySection price_section() { return price_keys().section(); }

std::vector<Price> read_prices(KeyReader& keys, const HasRole& has_role) {
  PriceKeys list{has_role};
  if (keys.has("fabric.prices")) price_keys().read(keys, list);
  return list.prices;
}

}  // namespace fabricheck
