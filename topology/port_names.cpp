#include "topology/port_names.hpp"

#include "common/scanner.hpp"
#include "common/text.hpp"

namespace fabricheck {

std::optional<std::uint32_t> port_number(std::string_view text) {
  constexpr std::uint32_t largest = 999'999'999;
  const std::string name = replace_all(lower(trim(text)), "_", " ");
  Scanner scanner(name);
  if (scanner.take("ib") && !Scanner(scanner).take("port")) return std::nullopt;
  if (!scanner.take("port") && !scanner.take("swp")) scanner.take("p");
  const std::optional<std::uint32_t> number = scanner.decimal();
  const bool has_decimals = scanner.take(".") || scanner.take(",");
  const bool is_whole =
      has_decimals ? scanner.rest().find_first_not_of('0') == std::string_view::npos : scanner.rest().empty();
  return is_whole && number <= largest ? number : std::nullopt;
}

std::string port_key(std::string_view text) {
  const std::optional<std::uint32_t> number = port_number(text);
  if (number) return std::to_string(*number);
  std::string key = lower(text);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_'; });
  return key;
}

}  // namespace fabricheck
