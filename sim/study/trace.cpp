#include "sim/study/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/table/json.hpp"
#include "common/text.hpp"
#include "sim/analysis/row.hpp"

namespace fabricheck {
namespace {

constexpr Count max_events = 50'000;  // in the whole file, which keeps it near 10 MB
constexpr Count min_ranks = 16, max_ranks = 512;
constexpr std::size_t max_path_text = 120;

std::string json_escaped(std::string_view text) {
  const std::string quoted = Json(printable(text)).dump();
  return quoted.substr(1, quoted.size() - 2);
}

// Estimates how many events each rank has.
Count events_of_rank(const Job& job) {
  Count events = job.is_lone_collective ? 0 : job.program->operations();
  for (const PlacedSchedule& collective : job.collectives) {
    const Schedule::Dimensions& dimensions = collective.schedule->dimensions();
    events += (collective.of.times * dimensions.steps + 1) * dimensions.rank_channels();
  }
  return std::max<Count>(1, events / job.program->ranks());
}

}  // namespace

TraceWriter::TraceWriter(ScratchFile& file, const Job& job, std::size_t row, std::size_t rows)
    : file_(file),
      job_(job),
      process_(row + 1),
      room_(max_events / rows),
      ranks_shown_(std::clamp<Count>(room_ / events_of_rank(job), min_ranks, max_ranks)) {}

bool TraceWriter::admits(Rank rank) {
  if (index(rank) >= ranks_shown_) return false;
  is_cut_ = room_ < 2;
  return !is_cut_;
}

// Perfetto keeps nanoseconds, and the slices of a track must not overlap. The latency of a queued send may.
void TraceWriter::add_slice(Count track_key, const std::string& track_name, const std::string& name, double start,
                            double end, const std::string& args) {
  const auto [found, is_new] = tracks_.try_emplace(track_key, Track{tracks_.size() + 1, 0});
  Track& track = found->second;
  if (is_new) {
    --room_;
    file_.write(fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":"{}"}}}},)"
                            "\n",
                            process_, track.number, track_name));
  }
  const double from = std::max(std::round(start * 1e9), std::exchange(track.end, std::round(end * 1e9)));
  --room_;
  file_.write(fmt::format(R"({{"ph":"X","pid":{},"tid":{},"name":"{}","ts":{:.3f},"dur":{:.3f},"args":{{{}}}}},)"
                          "\n",
                          process_, track.number, json_escaped(name), from / 1e3, (track.end - from) / 1e3, args));
}

void TraceWriter::add(const TimedOperation& computation) {
  if (job_.program->list(computation.rank)[computation.operation].kind != Operation::Kind::compute) return;
  const Rank rank = job_.user_ranks[computation.rank];
  if (!admits(rank)) return;
  const std::uint16_t stream = job_.program->list(computation.rank)[computation.operation].stream;
  const std::string place = job_.program->list(computation.rank).place(computation.operation);
  add_slice((index(rank) + Count{1}) << 32U | stream,
            fmt::format("rank {}, compute{}", index(rank),
                        stream == 0 || stream == Operation::no_stream ? "" : fmt::format(" {}", stream)),
            place.substr(place.rfind('/') + 1), computation.start, computation.end, "");
}

void TraceWriter::add(const FlowRecord& flow, const Fabric& fabric) {
  if (!admits(flow.from)) return;
  std::string links;
  for (std::size_t hop = 0; hop < flow.links.size(); ++hop) {
    links += (links.empty() ? "" : " ") + (links.size() > max_path_text ? "..." : fabric.name(flow.links[hop]));
    if (links.ends_with("...")) break;
    if (flow.share(hop) != 1) links += fmt::format("*{:.3g} (among others)", flow.share(hop));
  }
  add_slice(
      flow.id,
      fmt::format("rank {}{}", index(flow.from), flow.channel == 0 ? "" : fmt::format(", channel {}", flow.channel)),
      fmt::format("step {}", flow.step), flow.start, flow.end,
      fmt::format(R"("to":{},"bytes":{},"links":"{}")", index(flow.to), flow.bytes, json_escaped(links)));
}

void TraceWriter::finish(std::string name, double rate_tolerance) {
  if (const Count ranks = job_.program->ranks(); ranks_shown_ < ranks)
    name += fmt::format(", the first {} of {} ranks", ranks_shown_, format_count(ranks));
  if (is_cut_) name += ", cut short";
  if (rate_tolerance > 0) name += ", " + approximate_by(rate_tolerance);
  file_.write(fmt::format(R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":"{}"}}}},)"
                          "\n",
                          process_, json_escaped(name)));
}

}  // namespace fabricheck
