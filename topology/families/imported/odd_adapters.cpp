// A file does not say what an adapter is for. Those for storage or management give themselves away by differing from
// the others of their servers.
#include <fmt/format.h>

#include <map>

#include "common/commonest.hpp"
#include "common/host_list.hpp"
#include "common/text.hpp"
#include "topology/audit/audit.hpp"
#include "topology/families/imported/adapters.hpp"
#include "topology/families/imported/imported_fabric.hpp"

namespace fabricheck {
namespace {

struct AdapterTally {
  Count all = 0, odd = 0, other_speed = 0;

  [[nodiscard]] std::string_view difference() const {
    return 2 * other_speed > odd ? "run at another speed" : "are on leaves with fewer uplinks";
  }
};

struct AdapterCensus {
  std::map<std::string, AdapterTally> by_name;  // within the server
  Count servers = 0;                            // with several adapters; the others are not counted
  std::vector<std::string> first_odd;           // the whole name of one adapter of each server that has any
};

// The file's own speeds, since fabric.link_speed would hide their differences.
std::vector<double> endpoint_speeds(const ImportedFabric& imported, const Fabric& fabric) {
  std::vector<double> speeds;
  for (const VertexId endpoint : fabric.endpoints())
    speeds.push_back(fabric.link_class(fabric.links(endpoint)[0]).speed.gbps());
  for (const ImportedFabric::Cable& cable : imported.cables) {
    for (const Socket& end : cable.ends) {
      if (fabric.is_endpoint(end.vertex) && cable.speed.gbps) speeds[index(end.vertex)] = *cable.speed.gbps;
    }
  }
  return speeds;
}

// An adapter is odd if it is slower or faster than most in its server, or its leaf has at most half their uplinks.
AdapterCensus count_odd_adapters(const ImportedFabric& imported, const Fabric& fabric) {
  const std::vector<double> all_speeds = endpoint_speeds(imported, fabric);
  std::vector<double> uplinks;
  for (const VertexId vertex : fabric.switches()) uplinks.push_back(gbps_down_and_up(fabric, vertex).second);
  AdapterCensus census;
  for (std::size_t server = 0; server < imported.identities.servers.size(); ++server) {
    const IdRange<EndpointId> endpoints(imported.first_endpoints[server], imported.first_endpoints[server + 1]);
    if (endpoints.size() < 2) continue;
    ++census.servers;
    std::vector<double> speeds;
    std::vector<double> ups;
    for (const EndpointId endpoint : endpoints) {
      speeds.push_back(all_speeds[index(endpoint)]);
      ups.push_back(uplinks[fabric.switch_index(fabric.switch_of(endpoint))]);
    }
    const double usual_speed = commonest(speeds);
    const double usual_up = commonest(ups);
    const std::size_t odd_servers = census.first_odd.size();
    for (std::uint32_t i = 0; i < endpoints.size(); ++i) {
      const std::string& name = imported.identities.vertices[index(endpoints[i])].name;
      AdapterTally& tally = census.by_name[name_in_server(name, imported.identities.servers[server])];
      ++tally.all;
      tally.other_speed += speeds[i] != usual_speed ? 1U : 0U;
      const bool is_odd = speeds[i] != usual_speed || (usual_up > 0 && 2 * ups[i] <= usual_up);
      tally.odd += is_odd ? 1U : 0U;
      if (is_odd && census.first_odd.size() == odd_servers) census.first_odd.push_back(name);
    }
  }
  return census;
}

// A YAML list of the shell patterns that match just these names.
std::string as_patterns(const std::vector<std::string>& names) {
  std::vector<std::string> patterns;
  for (const std::string& name : names) {
    std::string pattern;
    for (const char c : name) {
      if (std::string_view("*?[\\").find(c) != std::string_view::npos) pattern += '\\';
      pattern += c;
    }
    patterns.push_back('"' + replace_all(replace_all(pattern, "\\", "\\\\"), "\"", "\\\"") + '"');
  }
  return "[" + join(patterns, ", ") + "]";
}

void survey_server_sizes(const Fabric& fabric, std::vector<std::string>& findings) {
  const Servers& servers = fabric.servers();
  std::map<Count, std::vector<std::string>> names;  // by their number of adapters
  std::vector<Count> sizes;                         // of each adapter's server
  for (const ServerId server : IdRange<ServerId>(0, servers.count())) {
    const Count size = servers.accelerators(server).size();
    names[size].push_back(fabric.name(server));
    sizes.insert(sizes.end(), size, size);
  }
  const Count usual = commonest(sizes);
  for (const auto& [size, all] : names) {
    if (size == usual) continue;
    constexpr std::size_t max_named = 4;
    const std::string some =
        compress_host_list({all.begin(), all.begin() + static_cast<std::ptrdiff_t>(std::min(all.size(), max_named))});
    findings.push_back(fmt::format(
        "{} {} where {} is usual: {}{}; a host list or fabric.adapters can leave out what serves no accelerator",
        counted(all.size(), "server has", "servers have"), counted(size, "adapter"), usual, some,
        all.size() > max_named ? " and others" : ""));
  }
}

}  // namespace

std::vector<std::string> survey_adapters(const ImportedFabric& imported, const Fabric& fabric) {
  std::vector<std::string> odd;
  for (const auto& [name, tally] : count_odd_adapters(imported, fabric).by_name) {
    if (2 * tally.odd <= tally.all) continue;
    odd.push_back(
        fmt::format("the adapters named {} {} than the others of their servers; they count as accelerators unless "
                    "fabric.adapters leaves them out",
                    name, tally.difference()));
  }
  std::vector<std::string> findings;
  add_findings(findings, odd, "names of adapters stand out");
  survey_server_sizes(fabric, findings);
  return findings;
}

void ImportedFamily::require_runnable(const FabricSpec& spec) const {
  const ImportedSpec& own = import_of(spec);
  if (own.contents->has_chosen_adapters) return;
  const AdapterCensus census = count_odd_adapters(*own.contents, *own.graph);
  std::vector<std::string> usual;
  std::vector<std::string> odd;
  std::string_view difference;
  for (const auto& [name, tally] : census.by_name) {
    const bool is_odd = 2 * tally.odd > census.servers;
    (is_odd ? odd : usual).push_back(name);
    if (is_odd) difference = tally.difference();
  }
  if (odd.empty() && 2 * census.first_odd.size() > census.servers) {
    throw bad_key("fabric.adapters",
                  fmt::format("this key is required, since most servers have an adapter, such as {}, that differs from "
                              "their others in speed or uplinks, as one for storage does; list patterns for the names "
                              "of those that serve accelerators, or write `adapters: [\"*\"]` if all do",
                              in_quotes(census.first_odd[0])));
  }
  if (odd.empty() || usual.empty()) return;
  throw bad_key("fabric.adapters",
                fmt::format("this key is required, since on most servers the adapters named {} {} than the others, as "
                            "those for storage do; write `adapters: {}` if only the others serve accelerators, "
                            "`adapters: {}` if only these do, or `adapters: [\"*\"]` if all do",
                            join(odd, ", "), difference, as_patterns(usual), as_patterns(odd)));
}

}  // namespace fabricheck
