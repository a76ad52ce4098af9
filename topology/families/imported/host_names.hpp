// What the names in a cable list say about hosts: which server and adapter they stand for.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fabricheck {

struct HostName {
  std::string server;
  std::string adapter{};  // empty if the name is only a server's
  std::string stem{};     // the server, if what follows it is an adapter; empty unless that is in doubt

  // As in node3.mlx5_0.
  [[nodiscard]] std::string endpoint() const { return adapter.empty() ? server : server + "." + adapter; }
};

// An IPv4, IPv6 or hardware address.
bool is_address(std::string_view text);

// Whether the text is a name such as mlx5_0, ibp12s0 or HCA-1, or ends in one after a blank or a colon.
bool names_adapter(std::string_view text);

// Whether it is a name such as node3.0, as an export gives an endpoint.
bool is_numbered_endpoint(std::string_view name);

// What follows `name` and a mark such as a blank, in any case. Nothing if the text does not begin with them.
std::optional<std::string_view> after_name(std::string_view text, std::string_view name);

// Where the text has its first blank or colon before an adapter, as in "DGX 1 mlx5_0". It is npos if there is none.
std::size_t mark_before_adapter(std::string_view text);

// The name is that of a server alone if `adapter_is_elsewhere`, unless it plainly has an adapter too. Nothing if it can
// be read in two ways, as "Server 1" can.
std::optional<HostName> split_host_name(std::string_view name, bool adapter_is_elsewhere = false);

// An adapter's part of a name, which has no blanks and no dots.
std::string adapter_name(std::string_view text);

}  // namespace fabricheck
