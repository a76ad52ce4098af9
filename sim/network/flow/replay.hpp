// Replays one job, beside any neighbours, on a network and an engine.
#pragma once

#include <functional>

#include "sim/execute/interpreter.hpp"
#include "sim/execute/job.hpp"
#include "sim/network/flow/meter.hpp"
#include "sim/network/flow/solvers/engine.hpp"
#include "sim/network/flow/summary.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {

// A flow of the job, once it has ended.
struct FlowRecord {
  std::uint32_t channel, step;  // of a program's send, its queue and its place in its rank's list
  Rank from, to;
  double latency;
  double start;  // before the latency
  double end;
  const FlowTable& table;
  FlowId id;
};

struct ReplayOptions {
  RoutingSpec routing;
  Pacing pacing = Pacing::rendezvous;
  std::function<void(const FlowRecord&)> on_flow;
  std::function<void(double)> on_progress;  // from 0 to 1
  double time_alone = 0;                    // the job's without its neighbours, for the progress beside them

  // Takes each repeated step once, in lockstep. Under rendezvous that needs a proof: see fast_forward.hpp.
  bool skips_repeats = false;
  std::vector<const Job*> neighbours;  // they repeat until the job ends
  bool skips_isolated = false;         // see isolated.hpp
  std::function<void(const Computation&)> on_computation{};
};

// Throws if the engine stops before the job has ended.
ReplaySummary replay(const Network& network, const Job& job, const ReplayOptions& options, Engine& engine,
                     LinkLoads& loads);

}  // namespace fabricheck
