// Switches of several chips. Each port of an XDR switch has a lane on every chip, and so a dump lists each cable once
// for each of these planes. The chips of a director are a small fat tree, and each has ports of its own.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "common/text.hpp"
#include "topology/families/imported/hardware.hpp"
#include "topology/families/imported/names.hpp"

namespace fabricheck {
namespace {

using Kind = Inventory::Kind;
using Cable = Inventory::Cable;

constexpr std::uint32_t lanes_of_port = 4;

class Chassis {
 public:
  Chassis(Inventory& inventory, std::vector<std::uint32_t> chips)
      : inventory_(inventory), devices_(inventory.devices), chips_(std::move(chips)) {
    std::stable_sort(chips_.begin(), chips_.end(), [this](std::uint32_t a, std::uint32_t b) {
      return natural_less(devices_[a].description, devices_[b].description);
    });
    for (const std::uint32_t chip : chips_) {
      bool leads_out = false;
      for (const auto& [port, number] : devices_[chip].cables) {
        Cable& cable = inventory.cables[number];
        const bool is_internal = devices_[cable.far_from(chip).device].chassis == devices_[chip].chassis;
        if (is_internal && cable.ends[0].device == chip) internal_.push_back(&cable);
        if (!is_internal) ports_[port].push_back({chip, &cable});
        leads_out |= !is_internal;
      }
      has_inner_chip_ |= !leads_out && !devices_[chip].cables.empty();
    }
  }

  // Planes have the same things on the same ports. If they are cabled to each other too, only their narrow links tell
  // them from a director.
  [[nodiscard]] bool has_planes() const {
    std::ptrdiff_t votes = 0;
    for (const auto& [port, links] : ports_) {
      const bool is_narrow = links[0].cable->speed.lanes < lanes_of_port;
      if (links.size() > 1) votes += is_one_cable(links) && (internal_.empty() || is_narrow) ? 1 : -1;
    }
    return votes > 0 && !has_inner_chip_;
  }

  // The first plane stands for them all.
  void merge_planes() {
    for (Cable* cable : internal_) inventory_.leave_out(*cable);
    Inventory::Device& first = devices_[chips_[0]];
    for (const auto& [port, links] : ports_) {
      Cable& kept = *links[0].cable;
      if (!is_one_cable(links)) {
        throw inventory_.error_at(kept.line,
                                  fmt::format("the planes of {} lead to different devices from their port {}",
                                              in_quotes(first.description), port));
      }
      const std::uint32_t number = devices_[links[0].chip].cables.at(port);
      devices_[links[0].chip].cables.erase(port);
      for (std::size_t plane = 1; plane < links.size(); ++plane) {
        add_speed(kept.speed, links[plane].cable->speed);
        inventory_.leave_out(*links[plane].cable);
      }
      kept.ends.at(kept.ends[0].device == links[0].chip ? 0 : 1).device = chips_[0];
      first.cables[port] = number;
      first.last_port = std::max(first.last_port, port > first.ports ? devices_[links[0].chip].last_port : 0);
    }
  }

  // Returns how many cables are inside it.
  std::size_t mark_internal_cables() {
    for (Cable* cable : internal_) cable->is_internal = true;
    return internal_.size();
  }

 private:
  struct Link {
    std::uint32_t chip;
    Cable* cable;
  };

  // Some forms list each port of an adapter as a device, and then only its description tells the adapter.
  [[nodiscard]] bool is_one_cable(const std::vector<Link>& links) const {
    const Inventory::End& first = links[0].cable->far_from(links[0].chip);
    return std::all_of(links.begin(), links.end(), [&](const Link& link) {
      const Inventory::End& end = link.cable->far_from(link.chip);
      const Inventory::Device& one = devices_[first.device];
      const Inventory::Device& other = devices_[end.device];
      if (one.kind != other.kind) return false;
      return one.kind == Kind::adapter ? one.description == other.description
                                       : one.chassis == other.chassis && first.port == end.port;
    });
  }

  static void add_speed(CableSpeed& sum, const CableSpeed& more) {
    sum.gbps = sum.gbps && more.gbps ? std::optional(*sum.gbps + *more.gbps) : std::nullopt;
    sum.lanes += more.lanes;
    if (sum.why_unusable.empty()) sum.why_unusable = more.why_unusable;
  }

  Inventory& inventory_;
  std::vector<Inventory::Device>& devices_;
  std::vector<std::uint32_t> chips_;
  std::map<std::uint32_t, std::vector<Link>> ports_;  // the links that leave it, by port
  std::vector<Cable*> internal_;
  bool has_inner_chip_ = false;  // one that is cabled only to the others, as a director's spines are
};

// "MF0;core1:CS8500" for "MF0;core1:CS8500/L01/U1". Empty for a description of another form.
std::string chassis_in(const std::string& description) {
  const std::size_t slash = description.find('/', description.rfind(':'));
  return description.starts_with("MF0;") && slash != std::string::npos ? description.substr(0, slash) : "";
}

// Where nothing names the chassis, single lanes of XDR tell it: the chips that have the same adapter on the same port,
// or that meet one port of a known chassis, are planes of one switch. Each round finds one more tier.
void find_planes_by_cabling(Inventory& inventory) {
  constexpr double xdr_lane_gbps = 200;
  std::vector<Inventory::Device>& devices = inventory.devices;
  for (bool has_found = true; std::exchange(has_found, false);) {
    std::map<std::tuple<std::uint32_t, std::string, std::uint32_t>, Inventory::Device*> chip_at;
    for (std::uint32_t self = 0; self < devices.size(); ++self) {
      Inventory::Device& chip = devices[self];
      for (const auto& [port, number] : chip.cables) {
        const Cable& cable = inventory.cables[number];
        const Inventory::End& end = cable.far_from(self);
        const Inventory::Device& far = devices[end.device];
        const bool is_adapter = far.kind == Kind::adapter && !is_generic(far.description);
        if (chip.kind != Kind::a_switch || cable.speed.lanes != 1 || cable.speed.gbps != xdr_lane_gbps ||
            (!is_adapter && (far.kind != Kind::a_switch || far.chassis.empty())))
          continue;
        Inventory::Device& first =
            *chip_at.try_emplace({port, is_adapter ? far.description : far.chassis, is_adapter ? 0 : end.port}, &chip)
                 .first->second;
        if (&first == &chip || !chip.chassis.empty()) continue;
        if (first.chassis.empty()) first.chassis = "planes of " + first.id;
        chip.chassis = first.chassis;
        has_found = true;
      }
    }
  }
}

}  // namespace

void find_chassis(Inventory& inventory) {
  // Where there is no system image GUID the description tells, unless two switches have the very same.
  std::set<std::string> seen;
  std::set<std::string> repeated;
  for (const Inventory::Device& device : inventory.devices) {
    if (device.kind == Kind::a_switch && !seen.insert(device.description).second)
      repeated.insert(chassis_in(device.description));
  }
  for (Inventory::Device& device : inventory.devices) {
    if (device.chassis.empty() && !repeated.contains(chassis_in(device.description)))
      device.chassis = chassis_in(device.description);
  }
  find_planes_by_cabling(inventory);
  for (Inventory::Device& device : inventory.devices) {
    if (device.chassis.empty() || device.kind != Kind::a_switch) device.chassis = "only " + device.id;
  }
}

void join_chips(Inventory& inventory) {
  std::map<std::string, std::vector<std::uint32_t>> chips;
  for (std::uint32_t self = 0; self < inventory.devices.size(); ++self) {
    if (inventory.devices[self].kind == Kind::a_switch) chips[inventory.devices[self].chassis].push_back(self);
  }
  std::erase_if(chips, [](const auto& chassis) { return chassis.second.size() < 2; });
  // All are judged before any is merged, since merging one leaves its neighbours a single link on each port.
  std::vector<std::vector<std::uint32_t>> with_planes;
  Count planes = 0;
  Count directors = 0;
  Count internal = 0;
  for (const auto& [name, own] : chips) {
    Chassis chassis(inventory, own);
    if (chassis.has_planes()) {
      with_planes.push_back(own);
      planes += own.size();
    } else if (const std::size_t cables = chassis.mark_internal_cables(); cables > 0) {
      ++directors;
      internal += cables;
    }
  }
  for (const std::vector<std::uint32_t>& own : with_planes) Chassis(inventory, own).merge_planes();
  if (planes > 0) {
    inventory.findings.push_back(fmt::format(
        "{} chips are the parallel planes of {}; they are merged, and each cable has the sum of their speeds",
        format_count(planes), counted(with_planes.size(), "switch", "switches")));
  }
  if (directors > 0) {
    inventory.findings.push_back(
        fmt::format("each chip of {} counts as a switch, and the {} between the chips count as copper, without optics",
                    counted(directors, "director"), counted(internal, "link")));
  }
}

}  // namespace fabricheck
