#include "topology/families/imported/link_info.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "topology/families/imported/names.hpp"

namespace fabricheck {
namespace {

using Kind = Inventory::Kind;

// " 4X  53.125 Gbps Active/  LinkUp" gives the rate at which a lane signals. An older tool says "undefined (8)".
CableSpeed speed_in(std::string_view state) {
  static const std::map<std::string, std::string, std::less<>> names{
      {"2.5", "SDR"},      {"5.0", "DDR"},    {"10.0", "QDR"},   {"14.0625", "FDR"},
      {"25.78125", "EDR"}, {"53.125", "HDR"}, {"106.25", "NDR"}, {"212.5", "XDR"}};
  Scanner scanner(state);
  const std::string width(scanner.word());
  const auto name = names.find(scanner.word());
  const std::string rate = mentions(state, {"(fdr10)"}) ? "FDR10" : (name == names.end() ? "" : name->second);
  const InfinibandLink link = infiniband_link(width + rate);
  return {link.gbps, link.lanes};
}

}  // namespace

bool LinkInfoReader::read(std::string_view line) {
  if (line.find("] ==(") == std::string_view::npos) return read_heading(trim(line));
  read_port(line);
  return true;
}

// "CA: node3 mlx5_0:" or "Switch: 0x0002c90300001000 leaf1:"
bool LinkInfoReader::read_heading(std::string_view line) {
  Scanner scanner(line);
  const std::string_view word = scanner.word();
  const bool is_switch = (word == "Switch:" || word == "Switch") && Scanner(scanner).take("0x");
  if (!is_switch && word != "CA:" && word != "Router:" && word != "??:") return false;
  heading_.kind = is_switch ? Kind::a_switch : (word == "CA:" ? Kind::adapter : Kind::other);
  heading_.near.guid = is_switch ? inventory_.need(scanner.hex()) : 0;
  heading_.near.description = trim(scanner.rest().substr(0, scanner.rest().rfind(':')));
  return true;
}

// "0x0002c90300002001  100  1[  ]", where the GUID may be left out.
void LinkInfoReader::read_socket(Scanner& scanner, End& end) const {
  if (Scanner(scanner).take("0x")) end.guid = inventory_.need(scanner.hex());
  end.lid = inventory_.need(scanner.decimal());
  end.port = inventory_.need(scanner.decimal());
  inventory_.need(scanner.until("]"));
}

//                        1  3[  ] ==( 4X 53.125 Gbps Active/ LinkUp)==>         102  1[  ] "node2 mlx5_0" ( )
// -l: 0x1000 "  leaf1"   1  3[  ] ==( 4X 53.125 Gbps Active/ LinkUp)==>  0x2005 102  1[  ] "node2 mlx5_0" ( )
void LinkInfoReader::read_port(std::string_view line) {
  Scanner scanner(line);
  const std::string_view own = inventory_.need(scanner.until(" ==("));
  const std::string_view state = inventory_.need(scanner.until("==>"));
  const std::size_t quote = own.rfind('"');
  Port port = quote == std::string_view::npos ? heading_ : Port{};
  port.line = reader_.line_number();
  if (quote != std::string_view::npos) {
    port.near.guid = inventory_.need(Scanner(own).hex());
    port.near.description = trim(in_outer_quotes(own));
  }
  Scanner socket(own.substr(quote + 1));
  read_socket(socket, port.near);
  if (port.near.guid == 0 || (quote == std::string_view::npos && !port.kind))
    throw inventory_.error(
        "no heading says whose port this is; give the whole output of iblinkinfo, or that of iblinkinfo -l");
  if (!Scanner(scanner).take("[") && !Scanner(scanner).take("\"Port not available")) {
    End& far = port.far.emplace(End{});
    read_socket(scanner, far);
    if (std::count(scanner.rest().begin(), scanner.rest().end(), '"') < 2)
      throw inventory_.error("this line is cut short or broken");
    far.description = in_outer_quotes(scanner.rest());
    port.speed = speed_in(state);
    inactive_ += mentions(state, {"active/"}) ? 0U : 1U;
  }
  ports_.push_back(std::move(port));
}

void LinkInfoReader::add_devices() {
  std::map<std::uint64_t, Count> ports_with_guid;
  for (const Port& port : ports_) ++ports_with_guid[port.near.guid];
  for (Port& port : ports_) {
    const End& near = port.near;
    // Each port of an adapter has a GUID of its own, and a switch's share one.
    const bool is_switch = ports_with_guid[near.guid] > 1 || near.description.starts_with("MF0;");
    const Kind guess = near.description.ends_with("/RT") ? Kind::other : (is_switch ? Kind::a_switch : Kind::adapter);
    const Kind kind = port.kind.value_or(guess);
    port.device = inventory_.device(fmt::format("{}-{:016x}", kind == Kind::a_switch ? 'S' : 'H', near.guid));
    Inventory::Device& device = inventory_.devices[port.device];
    device.kind = kind;
    device.description = near.description;
    device.guid = near.guid;
    device.ports = std::max(device.ports, near.port);
    if (device.line == 0) device.line = port.line;
  }
}

// Before a subnet manager has run, or in the dumps of several subnets, a LID is not unique.
const LinkInfoReader::Port& LinkInfoReader::far_port(const Port& port, const End& far,
                                                     const std::vector<const Port*>& candidates) const {
  const auto is = [](const End& named, const End& end) {
    return (named.guid != 0 ? named.guid == end.guid
                            : named.lid == end.lid && trim(named.description) == end.description) &&
           named.port == end.port;
  };
  std::vector<const Port*> found;
  std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(found),
               [&](const Port* other) { return is(far, other->near) && other->far && is(*other->far, port.near); });
  const auto is_same = [&found](const Port* other) { return other->device == found[0]->device; };
  if (!found.empty() && std::all_of(found.begin(), found.end(), is_same)) return *found[0];
  throw inventory_.error_at(
      port.line,
      fmt::format("{} is cabled to port {} of {} at LID {}, {}", inventory_.describe({port.device, port.near.port}),
                  far.port, in_quotes(far.description), far.lid,
                  found.empty() ? "which does not list that cable: the dump is cut short, contradicts itself, or was "
                                  "made with --switches-only"
                                : "which could be several devices; iblinkinfo -l tells them apart"));
}

void LinkInfoReader::finish() {
  add_devices();
  // A cable's two lines have the same two ports, and the same two LIDs, the other way round.
  std::map<std::array<std::uint32_t, 4>, std::vector<const Port*>> by_ends;
  const auto key = [](const End& a, const End& b) { return std::array{a.lid, a.port, b.lid, b.port}; };
  for (const Port& port : ports_) {
    if (port.far) by_ends[key(port.near, *port.far)].push_back(&port);
  }
  const auto end_of = [](const Port& port) {
    return Inventory::End{port.device, port.near.port, port.near.guid, port.near.lid};
  };
  for (const Port& port : ports_) {
    if (!port.far) continue;
    const Port& far = far_port(port, *port.far, by_ends[key(*port.far, port.near)]);
    inventory_.devices[far.device].description = port.far->description;  // with the blanks that it begins with
    inventory_.connect({{end_of(port), end_of(far)}, port.speed, port.line});
  }
  if (inactive_ > 0) {
    inventory_.findings.push_back(counted(inactive_, "port is", "ports are") +
                                  " cabled but not active; their cables count all the same");
  }
}

}  // namespace fabricheck
