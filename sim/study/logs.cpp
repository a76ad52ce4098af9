#include "sim/study/logs.hpp"

#include <fmt/format.h>

#include "common/text.hpp"
#include "sim/analysis/columns.hpp"

namespace fabricheck {

MergedFile::MergedFile(const std::string& path, std::string head, std::string tail, std::size_t parts)
    : file_(path), head_(std::move(head)), tail_(std::move(tail)) {
  for (std::size_t i = 0; i < parts; ++i) parts_.emplace_back(path);
}

void MergedFile::commit() {
  file_.write(head_);
  for (; !parts_.empty(); parts_.pop_front())
    parts_.front().read_all([this](std::string_view block) { file_.write(block); });
  file_.write(tail_);
  file_.commit();
}

LogFormat::LogFormat(const Network& network, std::optional<double> rate_tolerance, bool has_queues)
    : network_(network), has_queues_(has_queues) {
  if (!rate_tolerance) return;
  header_end_ = fmt::format(",{}\n", column::rate_tolerance);
  row_end_ = fmt::format(",{}\n", *rate_tolerance);
}

std::string LogFormat::first_cells(const std::string& algorithm, std::optional<Bytes> size) {
  return escape_csv(algorithm) + "," + (size ? std::to_string(*size) : "");
}

std::string LogFormat::flows_header() const {
  return "algorithm,size_bytes,channel,step,src,dst,bytes,latency_s,start_s,end_s,links" + header_end_;
}

std::string LogFormat::links_header() const {
  return "algorithm,size_bytes,link,from,to,tier,capacity_Bps,bytes,busy_s,peak_flows" +
         (has_queues_ ? fmt::format(",{},{}", column::stalled, column::peak_queue) : "") + header_end_;
}

void LogFormat::write_flow(ScratchFile& file, const std::string& first_cells, const FlowRecord& flow) const {
  std::string links;
  for (std::size_t hop = 0; hop < flow.links.size(); ++hop) {
    network_.bundles.for_each_member(flow.links[hop], [&](LinkId member) {
      links += (links.empty() ? "" : " ") + network_.fabric.name(member);
      if (flow.share(hop) != 1) links += fmt::format("*{}", flow.share(hop));
    });
  }
  file.write(fmt::format("{},{},{},{},{},{},{},{},{},{}{}", first_cells, flow.channel, flow.step, index(flow.from),
                         index(flow.to), flow.bytes, flow.latency, flow.start, flow.end, escape_csv(links), row_end_));
}

void LogFormat::write_links(ScratchFile& file, const std::string& first_cells, const LinkLoads& loads,
                            const LinkQueues& queues) const {
  const Fabric& fabric = network_.fabric;
  for (const LinkId link : fabric.links()) {
    const LinkLoad& load = loads[index(link)];
    if (load.peak_flows == 0 && load.bytes == 0) continue;
    const std::string of_queue =
        has_queues_ ? fmt::format(",{},{}", queues[index(link)].stalled, queues[index(link)].peak_bytes) : "";
    file.write(fmt::format("{},{},{},{},{},{},{},{},{}{}{}", first_cells, escape_csv(fabric.name(link)),
                           escape_csv(fabric.name(fabric.source(link))), escape_csv(fabric.name(fabric.target(link))),
                           name_of(fabric.link_class(link).tier), network_.capacity(link), load.bytes, load.busy,
                           load.peak_flows, of_queue, row_end_));
  }
}

}  // namespace fabricheck
