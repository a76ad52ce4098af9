#include "topology/families/imported/names.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "topology/families/imported/host_names.hpp"

namespace fabricheck {
namespace {

std::size_t end_of_host(std::string_view description) {
  if (const std::size_t mark = mark_before_adapter(description); mark != std::string_view::npos) return mark;
  const std::size_t blank = description.find_first_of(" \t");
  if (blank != std::string_view::npos || is_address(description)) return blank;
  const std::size_t colon = description.rfind(':');
  return colon == 0 || colon + 1 == description.size() ? std::string_view::npos : colon;
}

}  // namespace

bool mentions(std::string_view description, std::initializer_list<std::string_view> words) {
  const std::string text = lower(description);
  return std::any_of(words.begin(), words.end(),
                     [&text](std::string_view word) { return text.find(word) != std::string::npos; });
}

bool is_generic(std::string_view description) {
  const std::vector<std::string_view> words = split_words(description);
  return words.empty() || words[0].starts_with("localhost") || words[0] == "(none)" ||
         description.starts_with(" HCA") ||
         mentions(description, {"technologies", "connectx", "channel adapter", "infinihost"});
}

std::string joined_words(std::string_view text, std::string_view glue) {
  const std::vector<std::string_view> words = split_words(text);
  return printable(join({words.begin(), words.end()}, glue));
}

std::string server_name(std::string_view description) {
  description = trim(description);
  return joined_words(description.substr(0, end_of_host(description)), "_");
}

std::string endpoint_name(std::string_view description) {
  description = trim(description);
  const std::size_t end = end_of_host(description);
  const std::string host = server_name(description);
  // The last dot must part the host from its device, as it does in a `cables` file.
  if (end == std::string_view::npos) return host.find('.') == std::string::npos ? host : host + ".0";
  return host + "." + adapter_name(description.substr(end + 1));
}

std::string switch_name(std::string_view description) {
  if (description.starts_with("MF0;") && description.find(':') != std::string_view::npos)
    description = description.substr(4, description.rfind(':') - 4);
  return joined_words(description, "_");
}

std::string loose_name(std::string_view name) {
  const std::string text = canonical_name(name);
  std::string bare;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool parts_numbers = i > 0 && is_digit(text[i - 1]) && is_digit(text[i + 1]);  // s1-11 is not s11-1
    if (text[i] != '-' || parts_numbers) bare += text[i];
  }
  return bare;
}

}  // namespace fabricheck
