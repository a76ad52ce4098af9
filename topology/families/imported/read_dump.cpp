// ibnetdiscover's two forms, and ibsim's net files, which are the first form with less in it. Lines that are none of
// these, such as a shell's prompt or the tool's warnings, are passed over: every cable is listed from both ends, so
// one that is lost cannot go unnoticed.
#include <fmt/format.h>

#include <utility>

#include "common/scanner.hpp"
#include "common/text.hpp"
#include "topology/families/imported/inventory.hpp"
#include "topology/families/imported/link_info.hpp"

namespace fabricheck {
namespace {

using Kind = Inventory::Kind;

std::uint64_t guid_in(std::string_view id) {
  constexpr std::size_t length = 18;  // S-, then 16 digits
  return id.size() == length && id[1] == '-' ? Scanner(id.substr(2)).hex().value_or(0) : 0;
}

class DumpReader {
 public:
  DumpReader(LineReader& reader, Inventory& inventory) : reader_(reader), inventory_(inventory) {}

  void read(std::string_view line) {
    Scanner scanner(line = trim(line));
    if (line.starts_with('[') && line.size() > 1 && is_digit(line[1]) && line.find('"') != std::string_view::npos &&
        current_ != none) {
      return read_port(scanner);
    }
    if (scanner.take("sysimgguid=")) {
      system_ = scanner.hex().value_or(0);
      return;
    }
    const std::string_view word = first_word(scanner);
    if (word == "Switch") {
      read_record(scanner, Kind::a_switch);
    } else if (word == "Ca" || word == "Hca") {
      read_record(scanner, Kind::adapter);
    } else if (word == "Rt" || (word == "???" && Scanner(scanner).decimal())) {
      read_record(scanner, Kind::other);
    } else if ((word == "SW" || word == "CA" || word == "RT" || word == "??") && Scanner(scanner).decimal()) {
      read_connection(Scanner(line));
    }
  }

 private:
  template <class T>
  T need(const std::optional<T>& field) const {
    return inventory_.need(field);
  }

  // A dump that lost its tabs has no blank between a record's kind and its ports, as in Switch65 "S-2c5eab0000000002".
  static std::string_view first_word(Scanner& scanner) {
    for (const std::string_view kind : {"Switch", "Ca", "Hca", "Rt", "???"}) {
      Scanner after = scanner;
      if (!after.take(kind)) continue;
      if (Scanner record = after; !record.decimal() || !record.take("\"")) continue;
      scanner = after;
      return kind;
    }
    return scanner.word();
  }

  static std::optional<std::string_view> quoted_id(Scanner& scanner) {
    return scanner.take("\"") ? scanner.until("\"") : std::nullopt;
  }

  // Switch  65 "S-2c5eab0000000002"  # "MF0;leaf15:MQM9701/U1" enhanced port 0 lid 73 lmc 0
  void read_record(Scanner& scanner, Kind kind) {
    const std::optional<std::uint32_t> ports = scanner.decimal();
    if (!ports && current_ == none) return;  // prose above the dump
    current_ = inventory_.device(need(quoted_id(scanner)));
    Inventory::Device& device = inventory_.devices[current_];
    // An adapter with ports in several subnets has the same record in the dump of each.
    if (device.line != 0 && (kind != Kind::adapter || device.description != in_outer_quotes(scanner.rest())))
      throw inventory_.error(fmt::format("{} already has a record, on line {}", in_quotes(device.id), device.line));
    device.kind = kind;
    device.ports = need(ports);
    device.guid = guid_in(device.id);
    device.line = reader_.line_number();
    if (system_ != 0) device.chassis = fmt::format("{:x}", std::exchange(system_, 0));
    device.description =
        scanner.rest().find('"') != std::string_view::npos ? in_outer_quotes(scanner.rest()) : device.id;
  }

  // [1](e09d73000000025d)  "S-2c5eab0000000253"[1]  # lid 38 lmc 0 "MF0;leaf28:MQM9701/U1" lid 119 4xNDR
  void read_port(Scanner& scanner) {
    Inventory::Cable cable{.line = reader_.line_number()};
    auto& [near, far] = cable.ends;
    const auto read_socket = [&](Inventory::End& end) {
      end.port = need(scanner.take("[") ? scanner.decimal() : std::nullopt);
      need(scanner.until("]"));
      if (scanner.take("[ext")) need(scanner.until("]"));
      if (scanner.take("(")) end.guid = Scanner(need(scanner.until(")"))).hex().value_or(0);
    };
    near.device = current_;
    read_socket(near);
    far.device = inventory_.device(need(quoted_id(scanner)));
    read_socket(far);
    if (near.port > inventory_.devices[current_].ports) {
      throw inventory_.error(fmt::format("{} is beyond the {} of its record", inventory_.describe(near),
                                         counted(inventory_.devices[current_].ports, "port")));
    }
    if (scanner.skip_past("#") && scanner.take("lid")) near.lid = scanner.decimal().value_or(0);
    inventory_.devices[far.device].mapped_name = in_outer_quotes(scanner.rest());
    cable.speed = speed_in(scanner.rest().substr(scanner.rest().rfind('"') + 1));
    inventory_.connect(cable);
  }

  // "4xHDR", or "4x???" from a tool that is older than the rate. Our own export adds "(800 Gb/s)" where ibsim knows no
  // such rate.
  [[nodiscard]] CableSpeed speed_in(std::string_view comment) const {
    CableSpeed speed;
    for (const std::string_view word : split_words(comment)) {
      if (word.starts_with('(') && comment.find(" Gb/s)") != std::string_view::npos)
        return {parse_bandwidth(std::string(word.substr(1)) + "Gbps").gbps()};
      const std::size_t x = word.find('x');
      if (x > 2 || !is_digit(word[0]) || word[0] == '0') continue;
      const InfinibandLink link = infiniband_link(word);
      speed = {link.gbps, link.lanes};
      if (!speed.gbps && !word.ends_with('?'))
        speed.why_unusable = inventory_.placed(in_quotes(word) + " is no width and rate from 1xSDR to 12xXDR");
    }
    return speed;
  }

  // CA  106  1 0x0011750000000067 4x QDR - SW  58 30 0x00066a0000000010 ( 'node070 qib0' - 'leaf3' )
  void read_connection(Scanner scanner) {
    const auto read_end = [&] {
      const std::string_view type = scanner.word();
      Inventory::End end;
      end.lid = need(scanner.decimal());
      end.port = need(scanner.decimal());
      end.guid = need(scanner.hex());
      end.device = inventory_.device(fmt::format("{}-{:016x}", type == "SW" ? 'S' : 'H', end.guid));
      Inventory::Device& device = inventory_.devices[end.device];
      device.kind = type == "SW" ? Kind::a_switch : (type == "CA" ? Kind::adapter : Kind::other);
      device.guid = end.guid;
      device.ports = std::max(device.ports, end.port);
      return end;
    };
    Inventory::Cable cable{.line = reader_.line_number()};
    cable.ends[0] = read_end();
    if (inventory_.devices[cable.ends[0].device].line == 0) inventory_.devices[cable.ends[0].device].line = cable.line;
    std::string rate(scanner.word());
    rate += scanner.word();
    if (!scanner.take("-")) {  // an empty port
      need(scanner.until("'"));
      return;
    }
    cable.speed = speed_in(rate);
    cable.ends[1] = read_end();
    need(scanner.until("'"));
    const std::string_view description = need(scanner.until("' - '"));
    need(scanner.until("' )"));
    inventory_.devices[cable.ends[0].device].description = description;
    inventory_.connect(cable);
  }

  LineReader& reader_;
  Inventory& inventory_;
  std::uint32_t current_ = none;  // the device whose ports follow
  std::uint64_t system_ = 0;      // the system image GUID of the next record
};

}  // namespace

Inventory read_inventory(LineReader& reader) {
  Inventory inventory(reader);
  DumpReader dump(reader, inventory);
  LinkInfoReader link_info(reader, inventory);
  std::string copy;
  for (std::string_view line; reader.next(line);) {
    line = with_plain_blanks(line, copy);
    if (inventory.devices.empty() && is_cables_header(line)) {
      reader.unread();
      read_cables_csv(reader, inventory);
    } else if (!link_info.read(line)) {
      dump.read(line);
    }
  }
  link_info.finish();
  if (inventory.cables.empty()) {
    throw bad_input(reader.name() +
                    ": there are no cables here; this is not the output of ibnetdiscover or iblinkinfo, an ibsim net "
                    "file, or a `cables` CSV with the columns from, from_port, to and to_port");
  }
  if (!inventory.has_final_names) inventory.require_whole();
  return inventory;
}

}  // namespace fabricheck
