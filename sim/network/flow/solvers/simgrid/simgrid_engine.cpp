#include "sim/network/flow/solvers/simgrid/simgrid_engine.hpp"

#include <dlfcn.h>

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

void require_simgrid() {
  if (has_simgrid()) return;
  throw bad_key("simulation.engine",
                "this build has no SimGrid, which 'simgrid' and 'both' need; use --set simulation.engine=flow, which "
                "solves the same model, or install SimGrid and build fabricheck again");
}

std::unique_ptr<Engine> make_simgrid_engine() {
  require_simgrid();
  static void* const module = dlopen(simgrid_module, RTLD_LAZY | RTLD_GLOBAL);  // found by our run path
  void* const entry = module != nullptr ? dlsym(module, "fabricheck_new_simgrid_engine") : nullptr;
  if (entry == nullptr) {
    const char* cause = dlerror();
    throw unfinished("cannot load the SimGrid engine (" + std::string(cause != nullptr ? cause : "see above") +
                     "); simulation.engine: flow works without it");
  }
  return std::unique_ptr<Engine>(reinterpret_cast<decltype(&fabricheck_new_simgrid_engine)>(entry)());
}

}  // namespace fabricheck
