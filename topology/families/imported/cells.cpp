#include "topology/families/imported/cells.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"

namespace fabricheck {

std::optional<std::string> speed_unit_in(std::string_view title) {
  const std::string name = lower(title);
  const std::size_t word = name.find("speed");
  const std::string before = canonical_name(name.substr(0, word));
  if (word == std::string::npos || (!before.empty() && before != "link" && before != "link-")) return std::nullopt;
  std::string unit;
  for (const std::string_view part : split_words(title.substr(word + std::string_view("speed").size()))) {
    if (lower(part) != "in") unit += part;
  }
  std::erase_if(unit, [](char c) { return std::string_view("()[]_-,:*").find(c) != std::string_view::npos; });
  if (unit.starts_with('/')) unit.erase(0, 1);
  if (unit == "GBPS") return "Gbps";  // our own title, in capitals
  const bool is_rate =
      lower(unit).ends_with("ps") || lower(unit).ends_with("/s") || lower(unit).ends_with("bit") || unit == "G";
  return unit.empty() || is_rate ? std::optional(unit) : std::nullopt;
}

CableSpeed speed_in_cell(std::string_view cell, const std::string& unit) {
  const std::string word = lower(cell);
  if (word.find_first_not_of("-?") == std::string::npos || word == "n/a" || word == "unknown") return {};
  const InfinibandLink link = infiniband_link(cell);
  if (link.gbps || (link.lanes != 0 && cell.ends_with('?'))) return {link.gbps, link.lanes};
  const bool has_own_unit = std::ranges::any_of(word, [](char c) { return c >= 'a' && c <= 'z' && c != 'e'; });
  if (has_own_unit) return {parse_bandwidth(cell).gbps()};
  if (unit.empty())
    throw bad_input(in_quotes(cell) + " has no unit, and nor has its column; name the column speed_gbps");
  if (unit.ends_with("Bps")) {
    throw bad_input(
        fmt::format("{} under a title with {} could be bits or bytes; name the column speed_gbps or "
                    "'Speed (GB/s)'",
                    in_quotes(cell), in_quotes(unit)));
  }
  // No cable carries 53,125 Gb/s, so that comma marks decimals.
  std::string number(cell);
  if (lower(unit)[0] == 'g' && number.size() == std::string_view("53,125").size() && number[2] == ',' &&
      number[5] != '0')
    number[2] = '.';
  try {
    return {parse_bandwidth(number + " " + unit).gbps()};
  } catch (const Error& error) {
    throw bad_input(replace_all(error.what(), " " + unit + "'", "'"));
  }
}

void apply_width(CableSpeed& speed, std::string_view cell, std::string_view width, bool is_of_cable) {
  if (width.empty() || !speed.gbps) return;
  const std::string times = replace_all(lower(width), "x", "") + "x";
  const std::uint32_t lanes = infiniband_link(times).lanes;
  if (lanes == 0) throw bad_input(in_quotes(width) + " is no width; write 1x, 2x, 4x, 8x or 12x");
  constexpr double fastest_lane = 212.5;  // XDR's signalling rate
  if (const std::optional<double> gbps = infiniband_link(times + std::string(cell)).gbps) {
    speed = {gbps, lanes};
  } else if (speed.lanes != 0 && speed.lanes != lanes) {
    throw bad_input(fmt::format("the speed {} does not have the width {}", in_quotes(cell), in_quotes(width)));
  } else if (!is_of_cable && lanes > 1 && *speed.gbps <= fastest_lane && !infiniband_link(cell).gbps) {
    throw bad_input(
        fmt::format("{} beside a width could be the speed of a lane or of the cable; write a rate such as "
                    "NDR, or give the cable's in a column speed_gbps",
                    in_quotes(cell)));
  }
}

}  // namespace fabricheck
