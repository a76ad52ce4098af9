#include "tests/support/solvers.hpp"

#include <cstring>
#include <map>

#include "common/scheduler.hpp"
#include "sim/network/flow/solvers/max_min/max_min_solver.hpp"
#include "sim/network/flow/solvers/simgrid/simgrid_solver.hpp"

namespace fabricheck::test {
namespace {

class PlainSolver : public BandwidthSolver {
 public:
  explicit PlainSolver(SolverFault fault) : fault_(fault) {}

  void run(const FlowTable& table, std::span<const double> capacities, Driver& driver) override {
    Traffic live{{capacities.begin(), capacities.end()}, {}};
    std::vector<FlowId> ids;  // of the live flows
    drained_ = [&](FlowId id) {
      const auto place = static_cast<std::size_t>(std::ranges::find(ids, id) - ids.begin());
      return place == ids.size() ? 0 : table.bytes(id) - live.flows[place].bytes;
    };
    std::vector<FlowId> ended;
    for (double now = 0; now != never && now <= fault_.stops_after;) {
      std::vector<FlowId> started;
      double next = driver.advance(now, ended, started);
      if (driver.is_finished()) return;
      for (const FlowId id : started) {
        ids.push_back(id);
        live.flows.push_back({{}, table.bytes(id), 0, table.top_rate(id)});
        for (const std::uint32_t hop : table.hops(id)) live.flows.back().links.push_back(index(table.link(hop)));
      }

      const std::vector<double> rates = rates_of(live);
      const auto due = [&](std::size_t i) { return now + live.flows[i].bytes / rates[i]; };
      for (std::size_t i = 0; i < ids.size(); ++i) next = std::min(next, due(i));
      ended.clear();
      for (std::size_t i = ids.size(); i-- > 0;) {
        if (due(i) > end_of_instant(next)) {
          live.flows[i].bytes -= rates[i] * (next - now);
          continue;
        }
        ended.push_back(ids[i]);
        ids.erase(ids.begin() + static_cast<std::ptrdiff_t>(i));
        live.flows.erase(live.flows.begin() + static_cast<std::ptrdiff_t>(i));
      }
      now = next;
    }
  }

  [[nodiscard]] double bytes_drained(FlowId flow) const override { return drained_(flow); }

 private:
  [[nodiscard]] std::vector<double> rates_of(const Traffic& live) const {
    std::vector<double> rates = max_min_rates(live);
    for (std::size_t i = 0; i < rates.size(); ++i) {
      if (fault_.ignores_sharing) rates[i] = max_min_rates({live.capacities, {live.flows[i]}})[0];
      rates[i] *= fault_.speed;
    }
    return rates;
  }

  SolverFault fault_;
  std::function<double(FlowId)> drained_;  // while it runs
};

// Starts each flow at its time, and notes when it ends.
class Timetable : public Driver {
 public:
  explicit Timetable(const Traffic& traffic) : ends_(traffic.flows.size(), -1), open_(ends_.size()) {
    for (FlowId id = 0; id < traffic.flows.size(); ++id) waiting_.emplace(traffic.flows[id].start, id);
  }

  double advance(double now, std::span<const FlowId> ended, std::vector<FlowId>& started) override {
    for (const FlowId id : ended) ends_[id] = now;
    open_ -= ended.size();
    for (; !waiting_.empty(); waiting_.erase(waiting_.begin())) {
      const auto [start, id] = *waiting_.begin();
      if (start > end_of_instant(now)) return start;
      started.push_back(id);
    }
    return never;
  }

  [[nodiscard]] bool is_finished() const override { return open_ == 0; }
  [[nodiscard]] const std::vector<double>& ends() const { return ends_; }

 private:
  std::multimap<double, FlowId> waiting_;
  std::vector<double> ends_;
  std::size_t open_;
};

}  // namespace

std::vector<NamedSolver> product_solvers() {
  std::vector<NamedSolver> solvers{{"flow", [] { return make_max_min_solver(); }}};
  if (has_simgrid()) solvers.push_back({"simgrid", make_simgrid_solver});
  return solvers;
}

SolverFactory plain_solver(SolverFault fault) {
  return [fault]() -> std::unique_ptr<BandwidthSolver> { return std::make_unique<PlainSolver>(fault); };
}

FlowTable table_of(const Traffic& traffic) {
  FlowTable table;
  for (const PlainFlow& flow : traffic.flows) {
    std::vector<LinkId> links;
    for (const std::uint32_t link : flow.links) links.push_back(LinkId{link});
    const FlowId id = table.add_slots(1);
    table.set_path(id, links, {});
    table.set_bytes(id, flow.bytes);
    if (flow.top_rate != never) table.set_top_rate(id, flow.top_rate);
  }
  return table;
}

std::vector<double> drain(const Traffic& traffic, const SolverFactory& make_solver) {
  std::vector<double> ends(traffic.flows.size());
  const std::size_t size = ends.size() * sizeof(double);
  const std::string reply = in_child([&] {
    Timetable timetable(traffic);
    make_solver()->run(table_of(traffic), traffic.capacities, timetable);
    return std::string(reinterpret_cast<const char*>(timetable.ends().data()), size);
  });
  std::memcpy(ends.data(), reply.data(), size);
  return ends;
}

std::string in_child(const std::function<std::string()>& work) {
  return run_in_children({{"the test's child", [&work](const auto& /*on_progress*/) { return work(); }}}, 1, {})[0];
}

}  // namespace fabricheck::test
