// The installed headers, on top of what the commands use.
#include "sim/study/study.hpp"

#include "common/config/axes.hpp"
#include "fabricheck/graph.hpp"
#include "sim/output/formats.hpp"
#include "topology/family.hpp"

namespace fabricheck {

struct Study::State {
  Document document;
  Scenario scenario;  // each call works on a copy, so that threads can share a Study
};

namespace {

template <class Work>
auto with_places(const Document& document, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw located(error, document);
  }
}

std::shared_ptr<const Study::State> state_of(const Document& whole) {
  const Document document = base_point(Points(whole));
  return std::make_shared<const Study::State>(
      Study::State{document, with_places(document, [&] { return Scenario(document); })});
}

Figures figures_of(const Record& record) {
  Figures figures;
  for (const Field& field : record) figures[field.name] = field.value;
  return figures;
}

Answer answer_of(const LoadedExperiment& loaded, const StudyResult& result) {
  const FabricSpec& spec = loaded.experiment.fabric;
  Answer answer;
  answer.closed_form = figures_of(closed_form_record(result.sizing, spec));
  if (result.graph) answer.graph = figures_of(parts_record(*result.graph, spec));
  for (const Record& record : result_records(loaded.experiment, result)) answer.rows.push_back(figures_of(record));
  answer.findings = findings_of(loaded.experiment, result);
  answer.passed = result.status() == Status::fine;
  answer.json = result_as_json(loaded, result);
  return answer;
}

}  // namespace

Study Study::from_file(const std::string& path, const std::vector<std::string>& overrides) {
  return Study(state_of(load_document(path, overrides)));
}

Study Study::from_yaml(const std::string& text, const std::vector<std::string>& overrides) {
  LineReader reader("<yaml>", text);
  return Study(state_of(load_document(reader, overrides)));
}

const std::vector<std::string>& Study::notes() const { return state_->scenario.notes; }

Answer Study::size() const {
  return with_places(state_->document, [scenario = state_->scenario]() mutable {
    return answer_of(scenario, size_experiment(scenario));
  });
}

Answer Study::run(unsigned at_once) const {
  RunOptions options;
  options.at_once = at_once;
  options.isolates_flow_engine = false;
  return with_places(state_->document, [&, scenario = state_->scenario]() mutable {
    return answer_of(scenario, run_experiment(scenario, options));
  });
}

ClusterGraph graph_of(const Study& study) {
  const Study::State& state = study.state();
  const Fabric fabric =
      with_places(state.document, [&state] { return build_fabric(state.scenario.experiment.fabric); });
  ClusterGraph graph;
  std::vector<std::size_t> numbers;
  for (const VertexId vertex : fabric.network_vertices()) {
    numbers.push_back(num_vertices(graph));
    if (!fabric.is_endpoint(vertex) || !fabric.forwards(EndpointId{index(vertex)}))
      add_vertex({fabric.name(vertex), std::string(name_of(fabric.vertex(vertex).role))}, graph);
  }
  for (const LinkId link : fabric.network_links()) {
    if (!fabric.names_cable(link)) continue;
    const LinkClass& link_class = fabric.link_class(link);
    add_edge(numbers[index(fabric.source(link))], numbers[index(fabric.target(link))],
             {fabric.name(link), std::string(name_of(link_class.tier)), link_class.speed.gbps()}, graph);
  }
  return graph;
}

}  // namespace fabricheck
