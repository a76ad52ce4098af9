// SimGrid and the libraries behind it take ten times as long to load as a small run takes on the flow engine. So the
// engine is a module, loaded when it is first wanted.
#pragma once

#include "sim/network/flow/solvers/engine.hpp"

extern "C" [[gnu::visibility("default")]] fabricheck::Engine* fabricheck_new_simgrid_engine();
