#include "topology/families/imported/cable_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "topology/families/imported/host_names.hpp"
#include "topology/families/imported/names.hpp"
#include "topology/port_names.hpp"

namespace fabricheck {
namespace {

class RowAdder {
 public:
  RowAdder(const std::vector<CableRow>& rows, Inventory& inventory)
      : rows_(rows), inventory_(inventory), hosts_(find_hosts(rows, inventory)) {}

  void add() && {
    for (const CableRow& row : rows_) {
      for (const CableRow::End& end : row.ends) survey(end, row);
    }
    for (auto& [name, device] : written_) {
      if (!hosts_.contains(name)) continue;
      for (const std::string& server : device.servers) ++adapters_[{server, own_adapter(name)}];
    }
    for (const CableRow& row : rows_) {
      Inventory::Cable cable = row.cable;
      for (const std::size_t side : {0U, 1U}) {
        const CableRow::End& end = row.ends.at(side);
        cable.ends.at(side) = hosts_.contains(end.device) ? host_end(end, row) : switch_end(end, row);
      }
      inventory_.connect(cable);
    }
  }

 private:
  // All that the rows say under one name.
  struct Written {
    std::map<std::string, std::string> ports;  // the first spelling of each key
    std::set<std::string> servers;
    bool has_numbered_ports = true;
    std::map<std::string, std::uint32_t> numbers;  // by key, once a switch's named ports are numbered
  };

  [[nodiscard]] Error error(const CableRow& row, const std::string& message) const {
    return inventory_.error_at(row.cable.line, message);
  }

  // A host's port may repeat the host's name, as in "n0 ibp0s0".
  [[nodiscard]] std::string_view own_port(const CableRow::End& end) const {
    return hosts_.contains(end.device) ? after_name(end.port, end.device).value_or(end.port) : end.port;
  }

  void survey(const CableRow::End& end, const CableRow& row) {
    const bool is_host = hosts_.contains(end.device);
    const std::uint32_t number = port_number(own_port(end)).value_or(0);
    const bool is_bad_number =
        end.port.find_first_not_of("-+0123456789") == std::string::npos && !port_number(end.port);
    if (number > max_radix || is_bad_number || (!is_host && std::ranges::none_of(end.port, is_digit))) {
      throw error(row, fmt::format("{} is no port; write a number up to {}, or a name such as swp1s0",
                                   in_quotes(end.port), format_count(max_radix)));
    }
    Written& device = written_[end.device];
    device.ports.try_emplace(port_key(end.port), joined_words(end.port, "_"));
    device.has_numbered_ports &= number > 0;
    if (is_host && !row.server.empty()) device.servers.insert(row.server);
  }

  // A slip of the hand would otherwise make two devices of one.
  void require_one_spelling(std::map<std::string, std::string>& spellings, const std::string& name,
                            std::string_view what, const CableRow& row) const {
    const std::string& first = spellings.try_emplace(loose_name(name), name).first->second;
    if (first == name) return;
    throw error(row, fmt::format("{} and {} could be one or two {}; spell them alike, or make them differ in more than "
                                 "case and punctuation",
                                 in_quotes(first), in_quotes(name), what));
  }

  Inventory::Device& device_for(const std::string& id, Inventory::Kind kind, const CableRow& row) {
    Inventory::Device& device = inventory_.devices[inventory_.device(id)];
    if (device.line != 0 && device.kind != kind)
      throw error(row, in_quotes(id) + " names both a switch and an adapter; rename one");
    device.kind = kind;
    return device;
  }

  // Ports that are not all numbers from 1 are numbered in the natural order of their names.
  Inventory::End switch_end(const CableRow::End& end, const CableRow& row) {
    Written& written = written_.at(end.device);
    Inventory::Device& device = device_for(end.device, Inventory::Kind::a_switch, row);
    if (device.line == 0) {
      device.line = row.cable.line;
      require_one_spelling(switch_spellings_, end.device, "switches", row);
      for (const auto& [key, spelling] : written.ports) {
        if (!written.has_numbered_ports) device.port_names.push_back(spelling);
        written.numbers[key] = port_number(key).value_or(0);
      }
      std::ranges::stable_sort(device.port_names, natural_less);
      for (std::uint32_t i = 0; i < device.port_names.size(); ++i)
        written.numbers[port_key(device.port_names[i])] = i + 1;
    }
    return {inventory_.device(end.device), written.numbers.at(port_key(end.port))};
  }

  static std::string own_adapter(const std::string& name) {
    const std::string adapter = split_host_name(name).value_or(HostName()).adapter;
    return adapter.empty() ? adapter_name(name) : adapter;
  }

  // An adapter keeps its short name in a server that the column gives, unless another one there has it too.
  [[nodiscard]] HostName in_given_server(const std::string& name, const std::string& server) const {
    HostName host{joined_words(server, "_")};
    if (name == server) return host;
    if (const std::optional<std::string_view> rest = after_name(name, server); rest && !is_address(name)) {
      host.adapter = adapter_name(*rest);
    } else {
      host.adapter = adapters_.at({server, own_adapter(name)}) == 1 ? own_adapter(name) : adapter_name(name);
    }
    return host;
  }

  HostName host_of(const CableRow::End& end, const CableRow& row, bool port_names_adapter) {
    const std::set<std::string>& servers = written_.at(end.device).servers;
    if (!row.server.empty()) return in_given_server(end.device, row.server);
    if (servers.size() == 1) return in_given_server(end.device, *servers.begin());
    const std::optional<HostName> host = split_host_name(end.device, port_names_adapter);
    if (host && servers.empty()) {
      // A name that is ambiguous must share its possible server with no other name.
      const bool is_ambiguous = !host->stem.empty();
      const auto& [first, was_ambiguous] =
          first_names_.try_emplace(is_ambiguous ? host->stem : host->server, end.device, is_ambiguous).first->second;
      if (first == end.device || !(is_ambiguous || was_ambiguous)) return *host;
    }
    throw error(row, fmt::format("{} could be a server or one of a server's adapters; give this row's server in a "
                                 "column `server`",
                                 in_quotes(end.device)));
  }

  Inventory::End host_end(const CableRow::End& end, const CableRow& row) {
    const Written& written = written_.at(end.device);
    const std::string_view port = own_port(end);
    const std::uint32_t number = written.has_numbered_ports ? port_number(port).value_or(0) : 0;
    HostName host = host_of(end, row, number == 0 && has_host_port(end));
    require_one_spelling(server_spellings_, host.server, "servers", row);
    if (number == 0 && (written.ports.size() > 1 || (host.adapter.empty() && !port_number(port))))
      host.adapter += (host.adapter.empty() ? "" : "-") + adapter_name(port);

    Inventory::Device& device = device_for(host.endpoint(), Inventory::Kind::adapter, row);
    if (device.line == 0) device.line = row.cable.line;
    device.description = end.device;
    device.server = host.server;
    if (is_numbered_endpoint(end.device) && !device.cables.empty() && !device.cables.contains(std::max(number, 1U))) {
      throw error(row, fmt::format("{} is an endpoint, and has its one cable on line {}; give this one another number",
                                   in_quotes(end.device), device.line));
    }
    return {inventory_.device(host.endpoint()), std::max(number, 1U)};
  }

  const std::vector<CableRow>& rows_;
  Inventory& inventory_;
  std::set<std::string> hosts_;
  std::unordered_map<std::string, Written> written_;
  std::map<std::pair<std::string, std::string>, Count> adapters_;  // by given server and short name
  std::map<std::string, std::string> switch_spellings_, server_spellings_;
  std::map<std::string, std::pair<std::string, bool>> first_names_;  // by server, and whether it is ambiguous
};

}  // namespace

void add_cable_rows(const std::vector<CableRow>& rows, Inventory& inventory) { RowAdder(rows, inventory).add(); }

}  // namespace fabricheck
