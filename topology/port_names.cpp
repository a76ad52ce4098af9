#include "topology/port_names.hpp"

#include <map>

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
  // Switches print these words in full or short, and a sheet may leave out the plain ones.
  static const std::map<std::string, std::string> short_words{{"ethernet", ""},
                                                              {"eth", ""},
                                                              {"et", ""},
                                                              {"e", ""},
                                                              {"gigabitethernet", "gi"},
                                                              {"tengigabitethernet", "te"},
                                                              {"tengige", "te"},
                                                              {"twentyfivegige", "twe"},
                                                              {"fortygigabitethernet", "fo"},
                                                              {"fortygige", "fo"},
                                                              {"hundredgigabitethernet", "hu"},
                                                              {"hundredgige", "hu"},
                                                              {"fourhundredgige", "fh"}};
  const std::optional<std::uint32_t> number = port_number(text);
  if (number) return std::to_string(*number);
  std::string key = lower(text);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_'; });
  const std::string word = key.substr(0, key.find_first_of("0123456789"));
  if (word == "ib" && key.find('/') != std::string::npos) return key.substr(word.size());
  const auto found = short_words.find(word);
  return found == short_words.end() ? key : found->second + key.substr(word.size());
}

}  // namespace fabricheck
