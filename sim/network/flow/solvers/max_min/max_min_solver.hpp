// fabricheck's own bandwidth solver, which goes from event to event.
#pragma once

#include <memory>

#include "sim/network/flow/solvers/solver.hpp"

namespace fabricheck {

struct MaxMinOptions {
  // A full link is left alone while its load is within this part of its capacity. At 0 the rates are exact.
  double rate_tolerance = 0;
  double speed_up = 1;  // multiplies every capacity, to probe how sensitive a replay is
};

std::unique_ptr<BandwidthSolver> make_max_min_solver(const MaxMinOptions& options = {});

}  // namespace fabricheck
