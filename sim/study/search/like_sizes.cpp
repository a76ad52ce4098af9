#include "sim/study/search/like_sizes.hpp"

#include <fmt/format.h>

#include "common/config/axes.hpp"
#include "common/config/short_forms.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

// Empty if the experiment has none of the keys.
std::string written_for(const Document& document, std::initializer_list<std::string_view> keys) {
  std::string text;
  for (const std::string_view key : keys) {
    const NodePtr value = value_at(document.root, key);
    if (value != nullptr && value->kind != Node::Kind::null) text += fmt::format("{}: {}\n", key, to_flow_text(*value));
  }
  return text;
}

}  // namespace

// The size of a server accounts for a difference only if both designs write it, since its default is the family's.
const LikeSizes::Seen* LikeSizes::find_unlike(Sizes& sizes, const std::string& written, const std::string& per_server,
                                              Seen own) {
  std::map<std::string, Seen>& alike = sizes[written];
  for (const auto& [other_per_server, other] : alike) {
    const bool is_meant = !per_server.empty() && !other_per_server.empty() && per_server != other_per_server;
    if (other.size != own.size && !is_meant) return &other;
  }
  alike.try_emplace(per_server, std::move(own));
  return nullptr;
}

void LikeSizes::add(const Document& document, const Design& design) {
  if (!design.accelerators || !design.ranks) return;
  const std::string name = describe_point(design.label);
  const std::string per_server = written_for(document, {"fabric.accelerators_per_server"});
  const std::string asked = written_for(document, {"fabric.accelerators"});
  // A fabric that is asked for a number of accelerators may round it up, to whole servers or groups.
  const std::string of_fabric =
      !asked.empty() ? asked
                     : written_for(document, {"fabric.servers", "fabric.groups", "fabric.group.switches",
                                              "fabric.group.rows", "fabric.group.columns", "fabric.group.leaves",
                                              "fabric.endpoints_per_switch", "fabric.file", "fabric.adapters"});
  const Seen* other =
      asked.empty() ? find_unlike(accelerators_, of_fabric, per_server, {name, *design.accelerators}) : nullptr;
  if (other != nullptr) {
    throw bad_key("sweep",
                  fmt::format("this design has {} and that of {} has {}, though the sweep does not set their "
                              "size. Write fabric.accelerators_per_server, whose default depends on "
                              "fabric.kind, or give the size as fabric.accelerators",
                              counted(*design.accelerators, "accelerator"), other->name, format_count(other->size)));
  }
  const std::string of_job = written_for(
      document, {"job.ranks", "job.placement.accelerators", "job.placement.hosts", "job.groups", "workload.ranks",
                 "workload.placement.accelerators", "workload.placement.hosts", "workload.goal", "workload.chakra"});
  other = find_unlike(ranks_, of_fabric + of_job, per_server, {name, *design.ranks});
  if (other == nullptr) return;
  throw bad_key("sweep", fmt::format("this design's job has {} and that of {} has {}, though the sweep does not set "
                                     "their size. Write {}.ranks",
                                     counted(*design.ranks, "rank"), other->name, format_count(other->size),
                                     written_for(document, {"workload"}).empty() ? "job" : "workload"));
}

}  // namespace fabricheck
