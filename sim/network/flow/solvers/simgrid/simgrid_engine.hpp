// The program's side of the SimGrid engine: whether this build has it, and loading it.
#pragma once

#include <memory>

#include "sim/network/flow/solvers/engine.hpp"

namespace fabricheck {

bool has_simgrid();

// In a build without SimGrid, throws an error at the key simulation.engine that gives the remedy.
void require_simgrid();

// SimGrid keeps global state and aborts on errors. So this engine runs once, in a process of its own, which should
// then leave through _exit.
std::unique_ptr<Engine> make_simgrid_engine();

}  // namespace fabricheck
