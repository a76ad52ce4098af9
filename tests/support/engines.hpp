#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "sim/network/flow/solvers/engine.hpp"
#include "tests/support/max_min.hpp"

namespace fabricheck::test {

using EngineFactory = std::function<std::unique_ptr<Engine>()>;

struct NamedEngine {
  std::string name;
  EngineFactory make;

  friend std::ostream& operator<<(std::ostream& out, const NamedEngine& engine) { return out << engine.name; }
};

// The engines that this build has. One that is listed here gets every test of an engine.
std::vector<NamedEngine> product_engines();

// What is wrong with a plain engine. With the defaults, nothing is.
struct EngineFault {
  double speed = 1;  // times the fair rate
  bool ignores_sharing = false;
  double stops_after = never;
};

EngineFactory plain_engine(EngineFault fault = {});

// Flow i of the traffic is flow i of the table.
FlowTable table_of(const Traffic& traffic);

// When each flow ends on the engine, which runs in a child. One that never does has -1.
std::vector<double> drain(const Traffic& traffic, const EngineFactory& make_engine);

// What `work` returns in a child process. Its Error is thrown here.
std::string in_child(const std::function<std::string()>& work);

}  // namespace fabricheck::test
