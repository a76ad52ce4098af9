// The interface of a network model. A model carries the messages of a `TrafficSource` between accelerators. It owns
// their routes and latencies, the clock, its audit and its shortcuts, and replays a job as often as it needs to.
#pragma once

#include <any>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/config/keys.hpp"
#include "common/table/row.hpp"
#include "sim/network/summary.hpp"

namespace fabricheck {

class KeyReader;
struct RoutingSpec;

namespace column {
inline constexpr const char *rate_tolerance = "rate_tolerance", *flow = "flow_s", *gap_packets = "gap_packets_s",
                            *packet_hops = "packet_hops", *peak_queue = "peak_queue_bytes", *stalled = "stalled_s",
                            *pauses = "pauses", *ecn_marks = "ecn_marks";
}

struct SimulationSpec {
  std::string engine = "flow";
  Pacing pacing = Pacing::rendezvous;
  bool fast_forward = true;
  double tolerance = 0;
  std::optional<double> rate_tolerance;  // if it is above 0, every output is labelled as approximate
  std::any parameters{};                 // what the engine's own keys gave, for its model alone
};

// What all the jobs of one model have in common. What it refers to must outlive the model.
struct ModelSetup {
  const Network& network;
  const RoutingSpec& routing;
  const SimulationSpec& simulation;
  std::span<const Job> neighbours{};
  std::span<const double> neighbour_periods{};  // how long each takes by its formula
  bool logs_flows = false, logs_links = false;  // someone wants every flow, or the whole load of every link
  bool logs_queues = false;                     // or the fullest queues over time
};

// What is provably the same if each repeated step is replayed only once.
enum class Proved : std::uint8_t {
  nothing,
  times,       // the replay's and the reference times, and the links' bytes
  everything,  // also the links' busy times and peak flows
};

// What a model has proved that it may leave out of a job's replays.
struct Shortcuts {
  Proved repeats = Proved::nothing;
  std::vector<std::uint32_t> neighbours_left_out{};  // their places in the setup, in order
};

// What some replays of one job are expected to need.
struct ReplayWork {
  Count replays = 0;
  double transfers = 0;                 // of each
  double cost = 0;                      // of all, in transfers of the flow engine
  std::string advice{};                 // on which settings would make it less
  std::string_view unit = "transfers";  // what those are called
};

// The stages of a simulation, in order. Any but the first may be missing.
enum class Stage : std::uint8_t { alone, with_neighbours, measuring_chaos, as_packets };

struct Progress {
  Stage stage = Stage::alone;
  double done = 0;        // of the stage, from 0 to 1
  double time_alone = 0;  // what the job takes without its neighbours, once the first stage has told
};

// All but `on_progress` hear only of the replay whose time is reported. That may run in a child process, so what they
// gather must leave it through a file, or as the numbers that `on_end` returns.
struct Observer {
  std::function<void(const Progress&)> on_progress{};
  std::function<void(const FlowRecord&)> on_flow{};
  std::function<void(const TimedOperation&)> on_operation{};
  std::function<std::vector<double>(const Execution&, const LinkLoads&, const LinkQueues&)> on_end{};
};

struct JobOutcome {
  ReplaySummary quiet;    // without the neighbours
  ReplaySummary summary;  // beside them, or `quiet` again if none matters
  std::vector<double> observed{};
  Remarks remarks{};
  std::vector<double> values{};            // one for each of the engine's own columns, if the row has those
  std::optional<PacketSummary> packets{};  // beside the neighbours; its time is then the one that is reported
  QueueHistory queues{};

  // An outcome passes between processes as bytes.
  [[nodiscard]] std::string bytes() const;
  static JobOutcome from(std::string_view bytes);
};

class NetworkModel {
 public:
  virtual ~NetworkModel() = default;

  // Runs the job to its end, alone and beside its neighbours. Throws if it deadlocks or cannot be routed.
  [[nodiscard]] virtual JobOutcome simulate(const Job& job, const Shortcuts& shortcuts,
                                            const Observer& observer) const = 0;

  // A model has no shortcuts unless it proves them.
  [[nodiscard]] virtual Shortcuts shortcuts(const Job& /*job*/) const { return {}; }

  // The work of the first stage or, given the job's time alone, of the stage with the neighbours.
  [[nodiscard]] virtual ReplayWork forecast(const Job& /*job*/, const Shortcuts& /*shortcuts*/,
                                            std::optional<double> /*time_alone*/) const {
    return {};
  }

  // The job's time without its neighbours, by the quickest means that can rank the variants of one job.
  [[nodiscard]] virtual double quick_time(const Job& job, const Observer& observer) const {
    return simulate(job, {}, observer).quiet.time;
  }

  // Whether `require_routes` could throw, for some job.
  [[nodiscard]] virtual bool may_lack_routes() const { return false; }

  // Throws what `simulate` would about the job's routes, without replaying it.
  virtual void require_routes(const Job& /*job*/) const {}
};

// One choice of `simulation.engine`.
struct EngineInfo {
  std::string_view name;
  std::unique_ptr<NetworkModel> (*make)(const ModelSetup& setup);
  double slowness = 1;             // its time for a transfer, over the flow engine's
  std::string_view why_missing{};  // empty if this build has the engine

  // Loads the library of an engine that keeps global state, and so always runs in child processes. Null for others.
  void (*load)() = nullptr;

  // `read` is called whichever engine is chosen, so that it can refuse its keys with the others.
  KeySection keys{};
  void (*read)(KeyReader& keys, SimulationSpec& simulation) = nullptr;

  // Rows have these under the settings of which `has_columns` holds.
  Columns columns{};
  bool (*has_columns)(const SimulationSpec& simulation) = [](const SimulationSpec& /*simulation*/) { return true; };

  bool splits_flows = true;  // it can
  bool has_queues = false;   // so the file of links has their columns

  // What a terminal says of the engine's own keys.
  std::string (*describe)(const SimulationSpec& simulation) = nullptr;

  [[nodiscard]] bool is_built() const { return why_missing.empty(); }
};

}  // namespace fabricheck
