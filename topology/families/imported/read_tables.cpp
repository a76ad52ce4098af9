#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

#include "common/scanner.hpp"
#include "common/text.hpp"
#include "topology/audit/switch_graph.hpp"
#include "topology/families/imported/inventory.hpp"
#include "topology/families/imported/names.hpp"
#include "topology/forwarding_tables.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t port_digits = 3;  // both tools pad a port with zeros

class TableReader {
 public:
  TableReader(LineReader& reader, const Fabric& fabric)
      : reader_(reader), fabric_(fabric), subnets_(SwitchGraph(fabric).island), tables_{reader.name(), {}} {
    tables_.ports.resize(fabric.switches().size());
    const auto& identities = fabric.traits().identities;
    if (identities) left_out_.insert(identities->left_out_switches.begin(), identities->left_out_switches.end());
    for (const VertexId vertex : fabric.network_vertices()) {
      const FabricIdentities::Device device =
          identities ? identities->vertices[index(vertex)] : FabricIdentities::Device{};
      if (device.lid != 0) by_lid_[address(subnet_of(vertex), device.lid)] = vertex;
      if (device.guid != 0) by_guid_[device.guid] = vertex;
      if (device.guid == 0) by_name_[fabric.name(vertex)] = vertex;
    }
  }

  ForwardingTables read() && {
    std::string copy;
    for (std::string_view line; reader_.next(line);) {
      line = with_plain_blanks(line, copy);
      Scanner scanner(line);
      if (table_ != nullptr && scanner.take("0x")) {
        read_entry(scanner);
      } else if (scanner.take("Unicast lids")) {
        open_table(scanner);
      } else if (line.find("lids dumped") != std::string_view::npos) {
        table_ = nullptr;
      } else if (scanner.take("Multicast mlids")) {
        end_table();
      }
    }
    if (opened_at_ == 0)
      throw bad_input(reader_.name() +
                      ": there is no forwarding table here; give opensm-lfts.dump or the output of dump_fts");
    end_table();
    return std::move(tables_);
  }

 private:
  [[nodiscard]] Error error(const std::string& message) const { return bad_input(reader_.place() + ": " + message); }

  // Isolated rails are subnets of their own, and each numbers its LIDs afresh.
  [[nodiscard]] std::uint32_t subnet_of(VertexId vertex) const {
    return subnets_[fabric_.switch_index(fabric_.is_endpoint(vertex) ? fabric_.switch_of(EndpointId{index(vertex)})
                                                                     : vertex)];
  }
  static std::uint64_t address(std::uint64_t subnet, std::uint64_t lid) { return subnet << 32U | lid; }

  // A table without its last line, "N lids dumped", is whole if it has every host.
  void end_table() {
    if (std::exchange(table_, nullptr) == nullptr) return;
    for (const VertexId host : fabric_.endpoints()) {
      if (is_listed_[index(host)] || subnet_of(host) != subnet_) continue;
      throw error(
          fmt::format("the table that begins on line {} is cut short: it lacks {}", opened_at_, fabric_.name(host)));
    }
  }

  template <class Key>
  static std::optional<VertexId> find(const std::unordered_map<Key, VertexId>& map, const Key& key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
  }

  // Unicast lids [0-24] of switch Lid 2 guid 0x0000000000200000 ('leaf000'):
  void open_table(Scanner& scanner) {
    end_table();
    const std::optional<std::uint64_t> guid = scanner.skip_past(" guid ") ? scanner.hex() : std::nullopt;
    if (!guid || !scanner.take("(") || scanner.rest().rfind(')') == std::string_view::npos)
      throw error("this line is cut short or broken");
    if (left_out_.contains(*guid)) return;
    std::string_view description = scanner.rest().substr(0, scanner.rest().rfind(')'));
    if (description.size() > 1 && description.front() == '\'' && description.back() == '\'')
      description = description.substr(1, description.size() - 2);
    std::optional<VertexId> vertex = find(by_guid_, *guid);
    if (!vertex) vertex = find(by_name_, switch_name(description));
    if (!vertex || fabric_.is_endpoint(*vertex)) {
      throw error(fmt::format("the fabric has no switch {} with the GUID 0x{:016x}; are these its tables?",
                              in_quotes(description), *guid));
    }
    if (fabric_.has_named_ports(*vertex)) {
      throw error(fmt::format("a table numbers the ports from 1, but the fabric's file has {}; give it their numbers",
                              in_quotes(fabric_.name(fabric_.links(*vertex)[0]))));
    }
    table_ = &tables_.ports[fabric_.switch_index(*vertex)];
    if (!table_->empty()) throw error(fabric_.name(*vertex) + " already has a table");
    table_->assign(fabric_.endpoints().size(), ForwardingTables::no_entry);
    is_listed_.assign(fabric_.endpoints().size(), false);
    subnet_ = subnet_of(*vertex);
    opened_at_ = reader_.line_number();
  }

  // 0x0005 010 # Channel Adapter portguid 0x0000000000100003: 'h0001'     (the LID is hex, the port decimal)
  void read_entry(Scanner& scanner) {
    const std::optional<std::uint64_t> lid = scanner.hex();
    const bool has_lost_digits = !reader_.line_was_ended() && trim(scanner.rest()).size() < port_digits;
    std::optional<std::uint32_t> port = scanner.decimal();
    if (scanner.rest().find("UNREACHABLE") != std::string_view::npos) port = ForwardingTables::no_entry;
    if (!lid || !port || *port > ForwardingTables::no_entry || has_lost_digits)
      throw error("this entry is cut short or broken");
    const std::optional<std::uint64_t> guid = scanner.skip_past("portguid") ? scanner.hex() : std::nullopt;
    std::optional<VertexId> vertex = guid ? find(by_guid_, *guid) : find(by_lid_, address(subnet_, *lid));
    if (!vertex && guid && !by_name_.empty() && scanner.skip_past("'")) {
      vertex = find(by_name_, endpoint_name(scanner.rest().substr(0, scanner.rest().rfind('\''))));
      if (vertex) by_guid_[*guid] = *vertex;
    }
    if (!vertex || !fabric_.is_endpoint(*vertex)) return;
    is_listed_[index(*vertex)] = true;
    // With several LIDs to a port, the first counts.
    std::uint8_t& entry = (*table_)[index(*vertex)];
    if (entry == ForwardingTables::no_entry) entry = static_cast<std::uint8_t>(*port);
  }

  LineReader& reader_;
  const Fabric& fabric_;
  std::vector<std::uint32_t> subnets_;  // by switch
  ForwardingTables tables_;
  std::unordered_set<std::uint64_t> left_out_;
  std::unordered_map<std::uint64_t, VertexId> by_guid_, by_lid_;
  std::unordered_map<std::string, VertexId> by_name_;
  std::vector<std::uint8_t>* table_ = nullptr;  // the one being read
  std::vector<bool> is_listed_;                 // in that one, by endpoint
  std::uint32_t subnet_ = 0;
  std::size_t opened_at_ = 0;
};

}  // namespace

ForwardingTables read_forwarding_tables(LineReader& reader, const Fabric& fabric) {
  return TableReader(reader, fabric).read();
}

}  // namespace fabricheck
