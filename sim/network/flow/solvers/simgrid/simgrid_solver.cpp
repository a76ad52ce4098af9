#include "sim/network/flow/solvers/simgrid/simgrid_solver.hpp"

#include <dlfcn.h>

#include "common/invariant.hpp"
#include "sim/network/flow/solvers/simgrid/module.hpp"

namespace fabricheck {
namespace {

#ifdef FABRICHECK_SIMGRID_MODULE
constexpr const char* simgrid_module = FABRICHECK_SIMGRID_MODULE;
#else
constexpr const char* simgrid_module = "";
#endif

}  // namespace

bool has_simgrid() { return *simgrid_module != '\0'; }

std::unique_ptr<BandwidthSolver> make_simgrid_solver() {
  FABRICHECK_ASSERT(has_simgrid());
  static void* const module = dlopen(simgrid_module, RTLD_LAZY | RTLD_GLOBAL);  // found by our run path
  void* const entry = module != nullptr ? dlsym(module, "fabricheck_new_simgrid_solver") : nullptr;
  if (entry == nullptr) {
    const char* cause = dlerror();
    throw unfinished("cannot load the SimGrid engine (" + std::string(cause != nullptr ? cause : "see above") +
                     "); simulation.engine: flow works without it");
  }
  return std::unique_ptr<BandwidthSolver>(reinterpret_cast<decltype(&fabricheck_new_simgrid_solver)>(entry)());
}

}  // namespace fabricheck
