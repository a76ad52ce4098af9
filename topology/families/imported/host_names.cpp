#include "topology/families/imported/host_names.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "topology/families/imported/names.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t absent = std::string_view::npos;

bool is_numeral(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }
bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

HostName parted_at(std::string_view name, std::size_t mark) {
  if (mark == absent || mark == 0) return {joined_words(name, "_")};
  std::string_view server = trim(name.substr(0, mark));
  if (server.ends_with(':') && !is_address(server)) server.remove_suffix(1);
  return {joined_words(server, "_"), adapter_name(name.substr(mark + 1))};
}

// The last dot parts an adapter from its server, but gpu1.example.org is a server.
std::size_t dot_before_adapter(std::string_view name, bool adapter_is_elsewhere) {
  const std::size_t dot = name.rfind('.');
  if (dot == absent) return absent;
  const std::string_view last = name.substr(dot + 1);
  const bool is_adapter =
      adapter_is_elsewhere ? is_numeral(last) || names_adapter(last) : has_digit(last) || dot == name.find('.');
  return is_adapter ? dot : absent;
}

}  // namespace

bool is_address(std::string_view text) {
  if (const std::size_t slash = text.rfind('/'); slash != absent && is_numeral(text.substr(slash + 1)))
    text = text.substr(0, slash);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string_view> numbers = split(text.substr(text.rfind(':') + 1), '.');
  const bool ends_in_ipv4 = numbers.size() == 4 && std::ranges::all_of(numbers, is_numeral);
  if (text.find(':') == absent) return ends_in_ipv4;
  if (text.find_first_of(" \t") != absent || (numbers.size() > 1 && !ends_in_ipv4)) return false;
  text = text.substr(0, text.find('%'));
  constexpr std::ptrdiff_t colons_of_mac = 5;
  return (text.find("::") != absent || std::ranges::count(text, ':') >= colons_of_mac) &&
         text.find_first_not_of("0123456789abcdefABCDEF:.") == absent;
}

bool names_adapter(std::string_view text) {
  const std::string word = lower(text.substr(text.find_last_of(" \t:") + 1));
  if (word.find('/') != absent) return false;  // IB1/1 and Eth1/1 are ports of switches
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"mlx",   "mlx_", "hca", "hca-", "hca_",    "nic", "nic-", "nic_",
                                              "ib",    "ibo",  "ibp", "ibs",  "eth",     "eno", "enp",  "ens",
                                              "rocep", "rdma", "hfi", "qib",  "bnxt_re", "cxi", "hsn"},
      [&word](std::string_view stem) { return word.starts_with(stem) && is_digit(word[stem.size()]); });
}

bool is_numbered_endpoint(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot != absent && is_numeral(name.substr(dot + 1)) && !is_address(name);
}

std::optional<std::string_view> after_name(std::string_view text, std::string_view name) {
  if (text.size() <= name.size() + 1 || lower(text.substr(0, name.size())) != lower(name) ||
      std::string_view(" \t:./-_").find(text[name.size()]) == absent)
    return std::nullopt;
  return trim(text.substr(name.size() + 1));
}

std::optional<HostName> split_host_name(std::string_view name, bool adapter_is_elsewhere) {
  if (is_address(name)) return parted_at(name, absent);
  const std::size_t last_mark = name.find_last_of(" \t:");
  for (const std::size_t mark : {name.find_first_of(" \t"), last_mark, name.rfind('.')}) {
    if (mark != absent && is_address(name.substr(0, mark))) return parted_at(name, mark);
  }
  if (last_mark == absent) return parted_at(name, dot_before_adapter(name, adapter_is_elsewhere));

  if (is_numbered_endpoint(name)) return std::nullopt;
  if (names_adapter(name)) return parted_at(name, last_mark);
  if (adapter_is_elsewhere) return parted_at(name, absent);
  const std::size_t mark = name.find_first_of(" \t:");
  const std::vector<std::string_view> rest = split_words(name.substr(mark + 1));
  const bool may_number_server = name[mark] != ':' && !has_digit(name.substr(0, mark)) && is_numeral(rest.at(0));
  return may_number_server ? std::nullopt : std::optional(parted_at(name, mark));
}

std::string adapter_name(std::string_view text) { return replace_all(joined_words(text, "_"), ".", "_"); }

}  // namespace fabricheck
