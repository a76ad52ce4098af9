// The program's side of the SimGrid solver: whether this build has it, and loading it.
#pragma once

#include <memory>

#include "sim/network/flow/solvers/solver.hpp"

namespace fabricheck {

bool has_simgrid();

// SimGrid keeps global state and aborts on errors. So this solver runs once, in a process of its own, which should
// then leave through _exit.
std::unique_ptr<BandwidthSolver> make_simgrid_solver();

}  // namespace fabricheck
