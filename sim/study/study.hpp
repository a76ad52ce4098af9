// The three things that can be done with an experiment, each going further than the one before.
#pragma once

#include <functional>
#include <string>

#include "sim/study/replay_setup.hpp"
#include "sim/study/result.hpp"

namespace fabricheck {

// What a run expects of the replays that it is about to start.
struct Forecast {
  bool is_long = false;
  std::string advice;  // how many transfers there are, and which setting would shorten the run
};

struct RunOptions {
  unsigned at_once = 1;              // simulations
  bool isolates_flow_engine = true;  // in child processes, as SimGrid always is
  bool maps_loads = false;
  bool advises = true;  // on how to come nearer to a bound, which may take further replays
  std::string flows_path, links_path, trace_path;
  std::function<void(std::string_view label, double done)> on_progress;  // from 0 to 1 for each piece of work
  std::function<void(const Forecast&)> on_forecast;

  [[nodiscard]] bool logs_flows() const { return !flows_path.empty() || !trace_path.empty(); }
};

StudyResult size_experiment(Scenario& scenario, const RunOptions& options = {});
StudyResult build_experiment(Scenario& scenario);
StudyResult run_experiment(Scenario& scenario, const RunOptions& options);

// A run before its first flow. The result has the counts, the predictions and the claims' own values.
struct PreparedRun {
  ReplaySetup setup;
  StudyResult result;
};
PreparedRun prepare(Scenario& scenario);

// Prepares the run and routes its transfers, so that it throws whatever `run_experiment` would refuse.
void validate_experiment(Scenario& scenario);

}  // namespace fabricheck
