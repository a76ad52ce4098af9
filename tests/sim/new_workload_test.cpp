// A workload that exists only in this file, as the job and as a neighbour.
#include <gmock/gmock.h>

#include "sim/study/records.hpp"
#include "sim/study/study.hpp"
#include "tests/support/fabrics.hpp"
#include "tests/support/replays.hpp"

namespace fabricheck::test {
namespace {

// Every other rank sends one message to rank 0.
class Incast : public Workload {
 public:
  explicit Incast(double bytes) : Workload("incast", Basis::longest_chain), bytes_(bytes) {}

  [[nodiscard]] std::shared_ptr<const Program> program(const JobContext& context) const override {
    std::vector<std::vector<Operation>> ranks(context.shape.ranks);
    for (Count rank = 1; rank < ranks.size(); ++rank) {
      ranks[rank].push_back(Operation::message(Operation::Kind::send, relative_peer(rank, 0), 0, bytes_));
      ranks[0].push_back(Operation::message(Operation::Kind::receive, relative_peer(0, rank), 0, bytes_));
    }
    const auto place_of = [](std::uint32_t /*origin*/) { return "incast"; };
    Program program;
    for (const std::vector<Operation>& own : ranks)
      program.add_rank(std::make_shared<OperationList>(own, std::vector<Dependency>(), place_of));
    return std::make_shared<Program>(std::move(program));
  }

  [[nodiscard]] Columns columns() const override { return {{"goodput_Bps"}}; }

  void report(const Prediction& prediction, const JobContext& /*context*/, const ReplayFacts& replay,
              Row& row) const override {
    row.fields.push_back({"goodput_Bps", real(prediction.ranks - 1) * bytes_ / replay.time});
  }

 private:
  double bytes_;
};

// On one switch a path has 1.3 us and 50 GB/s.
Experiment incast_of_five(double bytes) {
  Experiment experiment = all_reduce_on(fat_tree(5, 64), "ring", 0);
  experiment.job.workloads = {std::make_shared<Incast>(bytes)};
  return experiment;
}

StudyResult result_of(const Experiment& experiment) {
  Scenario scenario(experiment);
  return run_experiment(scenario, {.isolates_flow_engine = false});
}

TEST(NewWorkload, IsPredictedReplayedAndExplainedAndHasItsColumn) {
  const Experiment experiment = incast_of_five(1e9);
  const StudyResult result = result_of(experiment);
  const ResultRow& row = result.rows.at(0);
  EXPECT_NEAR(row.prediction.time, 20.0013e-3, 1e-12);
  EXPECT_NEAR(row.gap(Gap::contention), 60e-3, 1e-12);
  EXPECT_EQ(row.verdict(), Verdict::explained);
  const Record fields = result_records(experiment, result).at(0);
  EXPECT_NEAR(as_number(value_of(fields, "goodput_Bps")).value_or(0), 4e9 / 80.0013e-3, 1);
}

// Its four long messages take half of rank 0's port from the job's four.
TEST(NewWorkload, CanBeANeighbour) {
  Experiment experiment = incast_of_five(1e9);
  NeighbourSpec& neighbour = experiment.neighbours.emplace_back();
  neighbour.workload = std::make_shared<Incast>(1e10);
  neighbour.placement = {.kind = PlacementSpec::Kind::accelerators};
  neighbour.placement.key = "neighbours.0";
  for (Count accelerator = 0; accelerator < 5; ++accelerator) neighbour.placement.accelerators.push_back(accelerator);
  EXPECT_NEAR(result_of(experiment).rows.at(0).gap(Gap::neighbours), 80e-3, 1e-12);
}

}  // namespace
}  // namespace fabricheck::test
