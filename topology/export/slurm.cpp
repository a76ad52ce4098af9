// Slurm's topology.conf: blocks where scale-up domains span servers, and otherwise a tree.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/host_list.hpp"
#include "common/text.hpp"
#include "topology/audit/switch_graph.hpp"
#include "topology/export/exports.hpp"

namespace fabricheck {
namespace {

// Slurm's names are plain, and no two may be the same.
class SlurmNames {
 public:
  explicit SlurmNames(const Fabric& fabric) {
    for (const ServerId server : IdRange<ServerId>(0, fabric.servers().count())) {
      if (taken_.insert(nodes_.emplace_back(plain_name(fabric.name(server)))).second) continue;
      throw bad_key("fabric.file",
                    fmt::format("two servers would be {} to Slurm; rename one", in_quotes(nodes_.back())));
    }
  }

  [[nodiscard]] const std::string& node(ServerId server) const { return nodes_[index(server)]; }

  // For a switch or a block, whose name only Slurm uses. It gets a number if it is taken.
  std::string add(std::string_view wanted) {
    constexpr std::size_t longest = 64;
    const std::string stem = plain_name(wanted);
    std::string name = stem.substr(0, longest);
    while (!taken_.insert(name).second) {
      const std::string ending = fmt::format("-{}", ++renamed_);
      name = stem.substr(0, longest - ending.size()) + ending;
    }
    return name;
  }

 private:
  std::vector<std::string> nodes_;
  std::set<std::string> taken_;
  Count renamed_ = 1;
};

// Slurm plans with the size of a full rack, and accepts a block that has fewer nodes.
void write_slurm_blocks(const Servers& servers, SlurmNames& names, OutputFile& file) {
  std::size_t largest = 0;
  for (const DomainId domain : IdRange<DomainId>(0, servers.domain_count())) {
    std::vector<std::string> nodes;
    for (const ServerId server : servers.servers(domain)) nodes.push_back(names.node(server));
    largest = std::max(largest, nodes.size());
    file.write(fmt::format("BlockName={} Nodes={}\n", names.add(fmt::format("rack{}", index(domain))),
                           compress_host_list(nodes)));
  }
  file.write(fmt::format("BlockSizes={}\n", largest));
}

// Each server must be under one leaf, so this is the fabric's hierarchy rather than its cabling. A server stands under
// the switch of its first port, which makes one leaf of each block of rails. Above come the pods or groups, and a root.
void write_slurm_tree(const Fabric& fabric, SlurmNames& names, OutputFile& file) {
  const Servers& servers = fabric.servers();
  std::map<VertexId, std::vector<std::string>> under_switch;
  for (const ServerId server : IdRange<ServerId>(0, servers.count()))
    under_switch[fabric.switch_of(servers.endpoint_of(servers.accelerators(server)[0]))].push_back(names.node(server));

  const bool has_groups = fabric.group_count() > 0;
  const std::vector<std::uint32_t> pod = pods_of(fabric, SwitchGraph(fabric));

  std::map<std::uint32_t, std::size_t> branch_of;
  std::vector<std::vector<std::string>> branches;
  std::size_t leaves = 0;
  for (const auto& [vertex, nodes] : under_switch) {
    const std::string name = names.add(fabric.traits().rails ? fmt::format("block{}", leaves++) : fabric.name(vertex));
    file.write(fmt::format("SwitchName={} Nodes={}\n", name, compress_host_list(nodes)));
    const std::uint32_t self = fabric.switch_index(vertex);
    const auto [branch, is_new] =
        branch_of.emplace(has_groups ? fabric.vertex(vertex).group : pod[self], branches.size());
    if (is_new) branches.emplace_back();
    branches[branch->second].push_back(name);
  }
  if (under_switch.size() == 1) return;

  std::vector<std::string> top = branches.front();
  if (branches.size() > 1) {
    top.clear();
    for (const std::vector<std::string>& branch : branches) {
      top.push_back(names.add(fmt::format("{}{}", has_groups ? "group" : "pod", top.size())));
      file.write(fmt::format("SwitchName={} Switches={}\n", top.back(), compress_host_list(branch)));
    }
  }
  file.write(fmt::format("SwitchName={} Switches={}\n", names.add("root"), compress_host_list(top)));
}

}  // namespace

void write_slurm_topology(const Network& network, OutputFile& file) {
  SlurmNames names(network.fabric);
  if (network.fabric.has_forwarders() && !network.fabric.servers().domains_span_servers())
    throw bad_key("fabric.kind",
                  "Slurm's tree needs switches, and here the accelerators forward; export it as graphml");
  if (network.fabric.servers().domains_span_servers()) {
    write_slurm_blocks(network.fabric.servers(), names, file);
  } else {
    write_slurm_tree(network.fabric, names, file);
  }
}

}  // namespace fabricheck
