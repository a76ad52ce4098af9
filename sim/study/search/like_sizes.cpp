#include "sim/study/search/like_sizes.hpp"

#include <fmt/format.h>

#include "collectives/workloads/catalogue.hpp"
#include "common/config/axes.hpp"
#include "common/config/short_forms.hpp"
#include "common/error.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace fabricheck {
namespace {

// The same for all the spellings of a count, such as 16 and 16.0.
std::string plain_text(const Node& value) {
  try {
    return std::to_string(parse_count(value.text));
  } catch (const Error&) {
    return to_flow_text(value);
  }
}

// Empty if the experiment has none of the keys.
std::string written_for(const Document& document, std::initializer_list<std::string_view> keys) {
  std::string text;
  for (const std::string_view key : keys) {
    const NodePtr value = value_at(document.root, key);
    if (value != nullptr && value->kind != Node::Kind::null) text += fmt::format("{}: {}\n", key, plain_text(*value));
  }
  return text;
}

}  // namespace

// The size of a server accounts for a difference only if both designs write it or are of one family, since its
// default is the family's.
const LikeSizes::Seen* LikeSizes::find_unlike(Sizes& sizes, const std::string& written, const std::string& per_server,
                                              const Seen& own) {
  std::map<std::string, Seen>& alike = sizes[written];
  for (const auto& [other_per_server, other] : alike) {
    const bool is_meant = per_server != other_per_server &&
                          (own.kind == other.kind || (!per_server.empty() && !other_per_server.empty()));
    if (other.size != own.size && !is_meant) return &other;
  }
  alike.try_emplace(per_server, own);
  return nullptr;
}

// Two sizes show that they are meant to differ only if they have the same key, and count servers that are alike or
// are meant not to be.
void LikeSizes::compare_ways(const Document& document, const Seen& own) {
  const auto writes = [&document](std::string_view key) { return !written_for(document, {key}).empty(); };
  const auto count_at = [&document](std::string_view key) { return parse_count(value_at(document.root, key)->text); };
  Way way{"", own.kind, writes("fabric.accelerators_per_server"), 0};
  for (const std::string_view key : {"fabric.file", "fabric.groups", "fabric.servers", "fabric.accelerators"}) {
    if (writes(key)) way.key = key;
  }
  if (way.key == "fabric.servers") way.per_server = own.size / count_at(way.key);
  const Count size = way.key == "fabric.accelerators" ? count_at(way.key) : own.size;
  for (const auto& [other, names] : ways_) {
    if (way.key == other.key && (way.per_server == other.per_server || way.kind == other.kind ||
                                 (way.writes_per_server && other.writes_per_server)))
      continue;
    for (const auto& [other_size, name] : names) {
      if (other_size == size) continue;
      throw bad_key("sweep", fmt::format("this design has {} and that of {} has {}, and they give their sizes in "
                                         "different ways. Give every size as fabric.accelerators, or as "
                                         "fabric.servers with fabric.accelerators_per_server",
                                         counted(size, "accelerator"), name, format_count(other_size)));
    }
  }
  ways_[way].try_emplace(size, own.name);
}

void LikeSizes::add(const Document& document, const Design& design) {
  if (!design.accelerators || !design.ranks) return;
  const Seen own{describe_point(design.label), *design.accelerators, written_for(document, {"fabric.kind"})};
  const std::string per_server = written_for(document, {"fabric.accelerators_per_server"});
  const std::string asked = written_for(document, {"fabric.accelerators"});
  // A fabric that is asked for a number of accelerators may round it up, to whole servers or groups.
  const std::string of_fabric =
      !asked.empty() ? asked
                     : written_for(document, {"fabric.servers", "fabric.groups", "fabric.group.switches",
                                              "fabric.group.rows", "fabric.group.columns", "fabric.group.leaves",
                                              "fabric.endpoints_per_switch", "fabric.file", "fabric.adapters"});
  const Seen* other = asked.empty() ? find_unlike(accelerators_, of_fabric, per_server, own) : nullptr;
  if (other != nullptr) {
    throw bad_key("sweep",
                  fmt::format("this design has {} and that of {} has {}, though the sweep does not set their "
                              "size. Write fabric.accelerators_per_server, whose default depends on "
                              "fabric.kind, or give the size as fabric.accelerators",
                              counted(*design.accelerators, "accelerator"), other->name, format_count(other->size)));
  }
  compare_ways(document, own);
  std::string of_job =
      written_for(document, {"job.ranks", "job.placement.accelerators", "job.placement.hosts", "job.groups",
                             "workload.ranks", "workload.placement.accelerators", "workload.placement.hosts"});
  for (const WorkloadKind& kind : workload_catalogue()) {
    if (find_key(kind.key())->type == KeyType::file) of_job += written_for(document, {kind.key()});
  }
  other = find_unlike(ranks_, of_fabric + of_job, per_server, {own.name, *design.ranks, own.kind});
  if (other == nullptr) return;
  throw bad_key("sweep", fmt::format("this design's job has {} and that of {} has {}, though the sweep does not set "
                                     "their size. Write {}.ranks",
                                     counted(*design.ranks, "rank"), other->name, format_count(other->size),
                                     written_for(document, {"workload"}).empty() ? "job" : "workload"));
}

}  // namespace fabricheck
