#include "sim/measure/nccl_checks.hpp"

#include <fmt/format.h>

#include <set>

#include "common/text.hpp"

namespace fabricheck {
namespace {

using Fault = LogRow::Fault;

// A time that comes from algbw is no better than that figure. Beyond this it would pull the fit.
constexpr double max_rounding_of_algbw = 0.05;

// What a bandwidth in the row is, as a multiple of size / time.
Interval factor_of(const PrintedNumber& bandwidth, const LogRow& row) {
  if (row.size == 0) return {};
  const double scale = 1e3 / real(row.size);  // GB/s x microseconds are kilobytes
  return {bandwidth.interval().least * row.time.interval().least * scale,
          bandwidth.interval().most * row.time.interval().most * scale};
}

// The numbers of ranks at which the collective has such a bus factor. Without a root it rises as (ranks - 1) / ranks.
Interval ranks_with(const Interval& factor, Collective collective) {
  if (has_root(collective)) return factor.holds(1) ? Interval{1, HUGE_VAL} : Interval{1, 0};
  const double limit = 2 * bus_factor(collective, 2);
  if (factor.least >= limit) return {1, 0};
  return {std::ceil(1 / (1 - factor.least / limit)),
          factor.most < limit ? std::floor(1 / (1 - factor.most / limit)) : HUGE_VAL};
}

void rule_out(BenchmarkRun& run, const std::string& why, auto is_impossible) {
  if (std::erase_if(run.collectives, is_impossible) > 0 && run.collectives.empty()) run.why_unusable = why;
}

void rule_out_by_labels(const LogTable& table, const LogRow& row, BenchmarkRun& run) {
  // Only all-reduce has a factor above 1, so that one needs no `redop` to show it.
  const bool has_operation = table.has("redop") ? !row.redop.empty() && row.redop != "none" : run.bus_factor.least > 1;
  std::erase_if(run.collectives, [&](Collective collective) {
    return has_operation != reduces(collective) || row.has_root != has_root(collective);
  });
  rule_out(run, "it has a root and not the bus bandwidth of a broadcast, as a gather or scatter does",
           [&run](Collective collective) { return has_root(collective) && !run.bus_factor.holds(1); });
}

std::optional<Count> ranks_by_bus_factor(const BenchmarkRun& run) {
  Interval ranks{HUGE_VAL, 0};
  for (const Collective collective : run.collectives) {
    const Interval own = ranks_with(run.bus_factor, collective);
    ranks = {std::min(ranks.least, own.least), std::max(ranks.most, own.most)};
  }
  return ranks.least == ranks.most ? std::optional(static_cast<Count>(ranks.least)) : std::nullopt;
}

}  // namespace

void check_algbw(LogTable& table) {
  for (LogRow& row : table.rows) {
    if (row.fault != Fault::sound) continue;
    if (table.time_column == "cputime") {
      const Interval algbw = row.algbw.interval();
      if (row.size == 0 || row.algbw.rounding > max_rounding_of_algbw * row.algbw.value || algbw.least == 0) {
        row.fault = Fault::coarse;
        continue;
      }
      const double kilobytes = real(row.size) / 1e3;
      row.time = {kilobytes / row.algbw.value, kilobytes / algbw.least - kilobytes / row.algbw.value};
    }
    const Interval factor = factor_of(row.algbw, row);
    // Until mid-2020 all-gather and reduce-scatter, which then had no `root`, printed busbw in both columns.
    const bool may_be_busbw =
        !table.has("root") && row.algbw.value == row.busbw.value && !factor.within({0.5, 1}).is_empty();
    if (!factor.holds(1) && !may_be_busbw) row.fault = Fault::off_algbw;
  }
}

Interval check_busbw(std::span<LogRow> rows) {
  std::vector<std::pair<double, bool>> bounds;  // each with whether it is an upper one
  for (const LogRow& row : rows) {
    if (row.fault != Fault::sound) continue;
    const Interval factor = factor_of(row.busbw, row);
    bounds.insert(bounds.end(), {{factor.least, false}, {factor.most, true}});
  }
  std::sort(bounds.begin(), bounds.end());
  Interval agreed;
  int agreeing = 0, most_agreeing = 0;
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    agreeing += bounds[i].second ? -1 : 1;
    if (agreeing <= most_agreeing) continue;
    most_agreeing = agreeing;
    agreed = {bounds[i].first, bounds[i + 1].first};
  }
  for (LogRow& row : rows) {
    if (row.fault == Fault::sound && !factor_of(row.busbw, row).holds(agreed.least)) row.fault = Fault::off_busbw;
  }
  return agreed;
}

void read_device_list(const LogTable& table, BenchmarkRun& run) {
  if (table.ranks) {
    run.ranks = table.ranks;
    run.groups = 1;
    run.servers = table.servers;
    if (table.servers && *table.ranks % *table.servers == 0) run.ranks_per_server = *table.ranks / *table.servers;
    run.ranks_from = run.servers_from = "the counts in the results";
  }
  if (table.devices.empty() || table.devices.rbegin()->first + 1 != table.devices.size()) return;
  const Count printed_group = table.devices.begin()->second.group;  // rank 0 prints the table
  std::map<Count, Count> in_group;
  std::map<std::string, Count> in_host;
  std::set<std::pair<std::string, std::string>> seen;
  bool repeats_a_device = false;
  for (const auto& [rank, device] : table.devices) {
    ++in_group[device.group];
    if (device.group != printed_group) continue;
    ++in_host[device.host];
    repeats_a_device |= !seen.emplace(device.host, device.id).second && !device.id.empty();
  }
  const auto is_even = [](const auto& counts) {
    return std::all_of(counts.begin(), counts.end(),
                       [&](const auto& each) { return each.second == counts.begin()->second; });
  };
  run.ranks = in_group[printed_group];
  run.ranks_from = "the device list";
  run.groups = in_group.size();
  if (!is_even(in_group))
    run.refuse("its groups differ in size, and its times are of them all; split the ranks evenly");
  if (repeats_a_device) return;  // servers share a name, as containers may, or each rank sees only its own device
  run.servers = in_host.size();
  run.servers_from = "the host names";
  if (is_even(in_host)) run.ranks_per_server = in_host.begin()->second;
}

void infer_from_columns(const LogTable& table, const LogRow& row, BenchmarkRun& run) {
  const bool is_untitled = run.title.empty();
  if (is_untitled) {
    rule_out_by_labels(table, row, run);
    run.collective_from = "the busbw, redop and root columns";
  }
  const std::string factor =
      fmt::format("its busbw is {:.3g} times size / time", (run.bus_factor.least + run.bus_factor.most) / 2);
  rule_out(run, factor + ", which no number of ranks gives",
           [&run](Collective collective) { return ranks_with(run.bus_factor, collective).is_empty(); });
  if (run.collectives.empty()) return;

  const std::optional<Count> listed = run.ranks;
  const auto contradicts_list = [&](Collective collective) {
    return !run.bus_factor.holds(bus_factor(collective, *listed));
  };
  if (listed && (!std::all_of(run.collectives.begin(), run.collectives.end(), contradicts_list) ||
                 (is_untitled && run.bus_factor.holds(1)))) {
    rule_out(run, factor + ", as in sendrecv", contradicts_list);
    return;
  }
  run.groups = run.servers = run.ranks_per_server = std::nullopt;
  run.ranks = ranks_by_bus_factor(run);
  run.ranks_from = "the bus bandwidth";
  if (listed) {
    run.warnings.push_back(
        fmt::format("{}: the device list has {}, but the bus bandwidth is not that of so many; the list is ignored",
                    table.place, counted(*listed, "rank")));
  }
}

}  // namespace fabricheck
