#include "sim/output/simgrid_platform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/files.hpp"
#include "common/text.hpp"
#include "topology/routing/router.hpp"

namespace fabricheck {
namespace {

// All pairs of 256 accelerators make a file of about 10 MB, and of 1,024 one of 150 MB.
constexpr std::uint32_t max_for_all_pairs = 256;
constexpr Count max_routes = Count{1} << 24U;

using Setting = std::pair<std::string_view, std::string_view>;

constexpr std::array<Setting, 5> network_settings{{{"network/model", "CM02"},
                                                   {"network/crosstraffic", "0"},
                                                   {"network/TCP-gamma", "1e30"},
                                                   {"network/optim", "Full"},
                                                   {"surf/precision", "1e-15"}}};
constexpr std::array<Setting, 3> smpi_settings{
    {{"smpi/simulate-computation", "no"}, {"smpi/wtime", "0"}, {"smpi/send-is-detached-thresh", "0"}}};

using Pairs = std::vector<std::pair<AcceleratorId, AcceleratorId>>;

// smpirun reads a host name up to a colon or a blank.
std::string host_name(const Fabric& fabric, AcceleratorId accelerator) {
  const Servers& servers = fabric.servers();
  const ServerId server = servers.server_of(accelerator);
  const std::string name = plain_name(fabric.name(server));
  return servers.accelerators(server).size() == 1 ? name
                                                  : fmt::format("{}.gpu{}", name, servers.local_rank_of(accelerator));
}

Pairs pairs_of(const std::vector<Job>& jobs) {
  Pairs pairs;
  for (const Job& job : jobs) {
    for (std::uint32_t rank = 0; rank < job.program->ranks(); ++rank) {
      for (const auto [partner, queue] : job.program->list(rank).partners)
        pairs.emplace_back(job.accelerators[rank], job.accelerators[rank + narrow(partner)]);
    }
    for (const PlacedSchedule& own : job.collectives) {
      const Schedule& schedule = *own.schedule;
      for (std::uint32_t step = 0; step < schedule.dimensions().steps && pairs.size() <= 4 * max_routes;
           step += schedule.repeats(step)) {
        schedule.for_each_send(step, [&](std::uint32_t, Rank from, const Send& send) {
          pairs.emplace_back(own.accelerators[index(from)], own.accelerators[index(send.to)]);
        });
      }
    }
    std::sort(pairs.begin(), pairs.end());
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    if (pairs.size() > max_routes) {
      throw bad_key("job", "the job's pairs are past the limit of 16,777,216 routes in a SimGrid platform");
    }
  }
  return pairs;
}

// Every pair, or nothing if some cannot meet: a full table would let SimGrid go on without a route.
Pairs all_pairs(const Fabric& fabric, Router& router) {
  Pairs pairs;
  const IdRange<AcceleratorId> accelerators(0, fabric.servers().accelerator_count());
  try {
    for (const AcceleratorId from : accelerators) {
      for (const AcceleratorId to : accelerators) {
        if (from != to && !router.route(from, to, 0).links.empty()) pairs.emplace_back(from, to);
      }
    }
  } catch (const Error&) {
    pairs.clear();
  }
  return pairs;
}

void write_resources(OutputFile& xml, const Network& network) {
  const Fabric& fabric = network.fabric;
  for (const AcceleratorId accelerator : IdRange<AcceleratorId>(0, fabric.servers().accelerator_count())) {
    xml.write(fmt::format("    <host id=\"{}\" speed=\"1Gf\"/>\n", escape_xml(host_name(fabric, accelerator))));
  }
  xml.write("    <link id=\"loopback\" bandwidth=\"1e30Bps\" latency=\"0s\" sharing_policy=\"FATPIPE\"/>\n");
  for (const LinkId link : fabric.links()) {
    if (network.capacity(link) == 0) continue;
    const double nic = fabric.is_endpoint(fabric.source(link)) ? fabric.nic_latency().seconds : 0;
    xml.write(fmt::format("    <link id=\"{}\" bandwidth=\"{}Bps\" latency=\"{}s\"/>\n", escape_xml(fabric.name(link)),
                          network.capacity(link), nic + fabric.link_class(link).latency.seconds));
  }
}

void write_routes(OutputFile& xml, const Fabric& fabric, Router& router, Pairs pairs, const Placement& placement,
                  bool is_full) {
  for (const AcceleratorId own : placement) pairs.emplace_back(own, own);  // MPI ranks send to themselves too
  const std::string_view tag = is_full ? "route" : "bypassRoute";
  for (const auto& [from, to] : pairs) {
    std::string line = fmt::format(R"(    <{} src="{}" dst="{}"{}>)", tag, escape_xml(host_name(fabric, from)),
                                   escape_xml(host_name(fabric, to)), is_full ? R"( symmetrical="NO")" : "");
    if (from == to) {
      line += R"(<link_ctn id="loopback"/>)";
    } else {
      for (const LinkId link : router.route(from, to, 0).links) {
        line += fmt::format(R"(<link_ctn id="{}"/>)", escape_xml(fabric.name(link)));
      }
    }
    xml.write(fmt::format("{}</{}>\n", line, tag));
  }
}

}  // namespace

std::array<std::string, 3> simgrid_files(const std::string& folder) {
  return {folder + "/platform.xml", folder + "/hostfile", folder + "/smpirun.args"};
}

std::vector<std::string> export_simgrid(const std::string& folder, const Network& network, const RoutingSpec& routing,
                                        const Placement& placement, const std::vector<Job>& jobs) {
  const Fabric& fabric = network.fabric;
  const PolicyInfo& policy = find_policy(routing.policy);
  if (policy.watches_load || policy.splits_flows) {
    throw bad_key("routing.policy",
                  "a SimGrid platform has one fixed route for each pair, so it cannot express " + routing.policy);
  }
  Router router(network, routing);
  Pairs pairs = fabric.servers().accelerator_count() <= max_for_all_pairs ? all_pairs(fabric, router) : Pairs();
  const bool is_full = !pairs.empty();
  if (!is_full) pairs = pairs_of(jobs);

  std::vector<std::string> notes{
      is_full
          ? fmt::format("the platform lists routes for all pairs of accelerators ({})", counted(pairs.size(), "route"))
          : fmt::format("the platform lists only the job's pairs ({}); SimGrid stops with an error at any other pair",
                        counted(pairs.size(), "route"))};
  notes.emplace_back(
      "stock SimGrid gives flows with longer paths less of a link that they share; fabricheck shares equally");
  if (router.max_flows() > 1) {
    notes.push_back(fmt::format("a platform has one route per pair, so it uses only the first of a transfer's {} flows",
                                router.max_flows()));
  }

  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw bad_input(fmt::format("cannot make the folder {}: {}", in_quotes(folder), error.message()));
  const auto [xml_path, hostfile_path, args_path] = simgrid_files(folder);
  OutputFile xml(xml_path);
  xml.write("<?xml version=\"1.0\"?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n");
  for (const std::string& note : notes) xml.write(fmt::format("<!-- {} -->\n", note));
  xml.write("<platform version=\"4.1\">\n  <config>\n");
  std::string arguments;
  for (const auto& [name, value] : network_settings) {
    xml.write(fmt::format("    <prop id=\"{}\" value=\"{}\"/>\n", name, value));
    arguments += fmt::format("--cfg={}:{}\n", name, value);
  }
  for (const auto& [name, value] : smpi_settings) arguments += fmt::format("--cfg={}:{}\n", name, value);
  xml.write(fmt::format("  </config>\n  <zone id=\"fabric\" routing=\"{}\">\n", is_full ? "Full" : "None"));
  write_resources(xml, network);
  write_routes(xml, fabric, router, std::move(pairs), placement, is_full);
  xml.write("  </zone>\n</platform>\n");

  OutputFile hostfile(hostfile_path);
  for (const AcceleratorId accelerator : placement) hostfile.write(host_name(fabric, accelerator) + "\n");
  OutputFile args(args_path);
  args.write(arguments);
  for (OutputFile* file : {&xml, &hostfile, &args}) file->flush();
  for (OutputFile* file : {&xml, &hostfile, &args}) file->commit();

  notes.push_back(
      fmt::format("to use it: cd {} && smpirun -np {} -platform platform.xml -hostfile hostfile "
                  "$(cat smpirun.args) PROGRAM",
                  escape_shell(folder), placement.size()));
  return notes;
}

}  // namespace fabricheck
