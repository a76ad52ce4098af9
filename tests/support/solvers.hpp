#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "sim/network/flow/solvers/solver.hpp"
#include "tests/support/max_min.hpp"

namespace fabricheck::test {

using SolverFactory = std::function<std::unique_ptr<BandwidthSolver>()>;

struct NamedSolver {
  std::string name;
  SolverFactory make;

  friend std::ostream& operator<<(std::ostream& out, const NamedSolver& solver) { return out << solver.name; }
};

// The solvers that this build has. One that is listed here gets every test of a solver.
std::vector<NamedSolver> product_solvers();

// What is wrong with a plain solver. With the defaults, nothing is.
struct SolverFault {
  double speed = 1;  // times the fair rate
  bool ignores_sharing = false;
  double stops_after = never;
};

SolverFactory plain_solver(SolverFault fault = {});

// Flow i of the traffic is flow i of the table.
FlowTable table_of(const Traffic& traffic);

// When each flow ends on the solver, which runs in a child. One that never does has -1.
std::vector<double> drain(const Traffic& traffic, const SolverFactory& make_solver);

// What `work` returns in a child process. Its Error is thrown here.
std::string in_child(const std::function<std::string()>& work);

}  // namespace fabricheck::test
