#pragma once

#include "sim/analysis/row.hpp"
#include "sim/experiment/experiment.hpp"
#include "tests/support/solvers.hpp"

namespace fabricheck::test {

// One all-reduce of one size over every accelerator.
Experiment all_reduce_on(const FabricSpec& fabric, std::string_view algorithm, Bytes size);

// Replays the experiment's first algorithm and size in a child, audits it and checks it. The tests call `replay` and
// `check_row` here alone.
ResultRow checked_replay(const Experiment& experiment, const SolverFactory& make_solver);

}  // namespace fabricheck::test
