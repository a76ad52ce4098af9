#include "topology/families/imported/host_names.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "topology/families/imported/names.hpp"
#include "topology/port_names.hpp"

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

// The last dot parts an adapter from its server, but gpu1.example.org is a server, and rack1.node1 may be one.
HostName parted_at_dot(std::string_view name, bool adapter_is_elsewhere) {
  const std::size_t dot = name.rfind('.');
  if (dot == absent) return parted_at(name, absent);
  const std::string_view last = name.substr(dot + 1);
  if (is_numeral(last) || names_adapter(last)) return parted_at(name, dot);
  if (adapter_is_elsewhere) return parted_at(name, absent);
  HostName host = parted_at(name, has_digit(last) || dot == name.find('.') ? dot : absent);
  const bool is_lettered_port = last.size() == 1 && has_digit(name);  // as in node3.a
  if (host.adapter.empty() || !(port_number(last) || is_lettered_port)) host.stem = name.substr(0, dot);
  return host;
}

// As in 0002:c903:000e:0b72 or 0c42.a103.0001.
bool is_grouped_address(std::string_view text) {
  const bool has_colons = text.find(':') != absent;
  const std::vector<std::string_view> groups = split(text, has_colons ? ':' : '.');
  return (groups.size() == 3 || groups.size() == 4) && std::ranges::all_of(groups, [](std::string_view group) {
           return group.size() == 4 && group.find_first_not_of("0123456789abcdefABCDEF") == absent;
         });
}

}  // namespace

bool is_address(std::string_view text) {
  if (is_grouped_address(text)) return true;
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

std::size_t mark_before_adapter(std::string_view text) {
  for (std::size_t mark = text.find_first_of(" \t:", 1); mark != absent; mark = text.find_first_of(" \t:", mark + 1)) {
    const std::string_view rest = text.substr(mark + 1);
    if (names_adapter(rest.substr(0, rest.find_first_of(" \t:")))) return mark;
  }
  return absent;
}

std::optional<HostName> split_host_name(std::string_view name, bool adapter_is_elsewhere) {
  if (is_address(name)) return parted_at(name, absent);
  const std::size_t last_mark = name.find_last_of(" \t:");
  for (const std::size_t mark : {name.find_first_of(" \t"), last_mark, name.rfind('.')}) {
    if (mark != absent && is_address(name.substr(0, mark))) return parted_at(name, mark);
  }
  if (last_mark == absent) return parted_at_dot(name, adapter_is_elsewhere);

  if (is_numbered_endpoint(name)) return std::nullopt;
  if (const std::size_t mark = mark_before_adapter(name); mark != absent) return parted_at(name, mark);
  const std::size_t dot = name.rfind('.');
  if (dot != absent && dot > last_mark && names_adapter(name.substr(dot + 1))) return parted_at(name, dot);
  HostName whole = parted_at(name, absent);
  if (adapter_is_elsewhere) return whole;
  const std::size_t mark = name.find_first_of(" \t:");
  const std::string rest = joined_words(name.substr(mark + 1), "");
  // A bare number after a blank may as well number the server, as in "H100 2".
  const bool names_port = port_number(rest) && (name[mark] == ':' || !is_digit(rest[0]));
  if (names_port || (rest.find(':') == absent && names_adapter(rest))) return parted_at(name, mark);
  whole.stem = name.substr(0, mark);
  return whole;
}

std::string adapter_name(std::string_view text) { return replace_all(joined_words(text, "_"), ".", "_"); }

}  // namespace fabricheck
