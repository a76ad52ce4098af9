#include <boost/graph/connected_components.hpp>
#include <cmath>
#include <fabricheck/graph.hpp>
#include <iostream>

namespace {

bool expect(bool holds, const char* what) {
  if (!holds) std::cerr << "wrong: " << what << "\n";
  return holds;
}

constexpr const char* fabric = "fabric: {kind: fat-tree, servers: 16, switch: {ports: 8}}";

// A build without SimGrid refuses to run on it, and says what to do.
bool runs_on_simgrid_or_refuses() {
  const auto study = fabricheck::Study::from_yaml(fabric, {"job.sizes=1MB", "simulation.engine=simgrid"});
  try {
    return study.run().passed;
  } catch (const std::runtime_error& error) {
    return std::string(error.what()).find("simulation.engine=flow") != std::string::npos;
  }
}

bool use_library() {
  const auto study = fabricheck::Study::from_yaml(fabric, {"job.algorithms=ring", "job.sizes=1.6GB"});
  // 16 endpoints take 4 leaves of 4 down and 4 up, and their 16 uplinks fill 2 spines.
  bool passed = expect(std::get<std::uint64_t>(study.size().closed_form.at("switches")) == 6, "switches");

  const fabricheck::ClusterGraph graph = graph_of(study);
  std::vector<int> components(num_vertices(graph));
  passed &= expect(num_vertices(graph) == 22 && num_edges(graph) == 32, "the graph's size");
  passed &= expect(connected_components(graph, components.data()) == 1, "the graph's components");

  // 30 steps, each of 1.9 us and 100 MB at 50 GB/s.
  const fabricheck::Answer answer = study.run();
  const double simulated = std::get<double>(answer.rows.at(0).at("simulated_s"));
  passed &= expect(answer.passed && std::fabs(simulated / (30 * 2.0019e-3) - 1) < 1e-9, "the ring's time");
  passed &= expect(std::get<std::string>(answer.rows.at(0).at("engine")) == "flow", "the default engine");
  passed &= expect(runs_on_simgrid_or_refuses(), "the run on SimGrid");

  try {
    fabricheck::Study::from_yaml("fabric: {kind: fat-tree, srvers: 16}");
    return expect(false, "a misspelt key was accepted");
  } catch (const std::runtime_error& error) {
    return passed && expect(std::string(error.what()).find("srvers") != std::string::npos, "the error's text");
  }
}

}  // namespace

int main() {
  try {
    return use_library() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
