#include "topology/families/imported/inventory.hpp"

#include <fmt/format.h>

#include "common/text.hpp"

namespace fabricheck {

std::uint32_t Inventory::device(std::string_view id) {
  const auto [found, is_new] = numbers_.emplace(id, narrow(devices.size()));
  if (is_new) devices.push_back({.id = std::string(id)});
  return found->second;
}

std::string Inventory::describe(const End& end) const {
  const Device& device = devices[end.device];
  const std::string port = device.port_names.empty() ? std::to_string(end.port) : device.port_names[end.port - 1];
  return fmt::format("port {} of {}", port, in_quotes(device.description.empty() ? device.id : device.description));
}

void Inventory::connect(Cable cable) {
  const End& near = cable.ends[0];
  const End& far = cable.ends[1];
  if (near.port == 0 || far.port == 0) throw error_at(cable.line, "ports count from 1");
  cable.is_confirmed |= near.is(far);  // a loopback plug has only one end
  for (const End& end : cable.ends) {
    const auto taken = devices[end.device].cables.find(end.port);
    if (taken == devices[end.device].cables.end()) continue;
    Cable& earlier = cables[taken->second];
    if (!earlier.ends[0].is(far) || !earlier.ends[1].is(near) || earlier.is_confirmed) {
      throw error_at(cable.line, fmt::format("{} already has a cable, to {}, on line {}", describe(end),
                                             describe(earlier.ends[earlier.ends[0].is(end) ? 1 : 0]), earlier.line));
    }
    const auto agree = [&](auto& known, const auto& stated) {
      if (known && stated && known != stated) {
        throw error_at(cable.line, fmt::format("the cable at {} is {} here, but {} on line {}; make them agree",
                                               describe(near), name_of(*stated), name_of(*known), earlier.line));
      }
      if (stated) known = stated;
    };
    agree(earlier.tier, cable.tier);
    agree(earlier.medium, cable.medium);
    if (earlier.latency && cable.latency && earlier.latency->seconds != cable.latency->seconds)
      throw error_at(cable.line, fmt::format("the cable at {} has another latency on line {}; make them agree",
                                             describe(near), earlier.line));
    if (cable.latency) earlier.latency = cable.latency;
    CableSpeed& speed = earlier.speed;
    if (speed.gbps && cable.speed.gbps && speed.gbps != cable.speed.gbps) {
      speed.why_unusable =
          fmt::format("{}: the cable at {} runs at {} here, but at {} on line {}", reader_.place(cable.line),
                      describe(near), format_gbps(*cable.speed.gbps), format_gbps(*speed.gbps), earlier.line);
    }
    if (!speed.gbps) speed.gbps = cable.speed.gbps;
    if (speed.lanes == 0) speed.lanes = cable.speed.lanes;
    if (speed.why_unusable.empty()) speed.why_unusable = cable.speed.why_unusable;
    earlier.ends[1] = near;  // an end knows its own addresses best
    earlier.is_confirmed = true;
    return;
  }
  for (const End& end : cable.ends) devices[end.device].cables[end.port] = narrow(cables.size());
  cables.push_back(cable);
}

void Inventory::leave_out(Cable& cable) {
  cable.is_left_out = true;
  for (const End& end : cable.ends) devices[end.device].cables.erase(end.port);
}

void Inventory::require_whole() const {
  for (const Cable& cable : cables) {
    const Device& far = devices[cable.ends[1].device];
    if (cable.is_confirmed) continue;
    throw error_at(
        cable.line,
        fmt::format(
            "{} is cabled to {}, {}", describe(cable.ends[0]), describe(cable.ends[1]),
            far.line == 0
                ? "which has no record: the dump is cut short"
                : fmt::format("whose record on line {} lacks that cable: the dump is cut short or contradicts itself",
                              far.line)));
  }
}

std::string_view in_outer_quotes(std::string_view text) {
  const std::size_t first = text.find('"');
  const std::size_t last = text.rfind('"');
  return first < last ? text.substr(first + 1, last - first - 1) : std::string_view();
}

}  // namespace fabricheck
