// The bucket all-reduce: a ring in each dimension in turn, on the part of the buffer that the last one left.
// Source: Jain and Sabharwal, ICS 2010; Sack and Gropp, PPoPP 2012.
// Cost for D equal sides of k, with the alpha of one hop: 2D (k-1) alpha + (p-1)/p m/(D beta) + (p-1)/p m/(2D) gamma
#include "collectives/ring_steps.hpp"
#include "collectives/torus_steps.hpp"

namespace fabricheck {
namespace {

TorusSchedule::Runs bucket_runs(const Grid& grid, std::uint32_t first) {
  TorusSchedule::Runs runs;
  Count parts = 1;
  for (std::uint32_t i = 0; i < grid.dimensions(); ++i) {
    const std::uint32_t dimension = narrow((first + i) % grid.dimensions());
    runs.push_back({dimension, narrow(grid.side(dimension) - 1), parts *= grid.side(dimension)});
  }
  return runs;
}

class Bucket : public TorusSchedule {
 public:
  explicit Bucket(const JobShape& job) : TorusSchedule(job, bucket_runs) {}

  // A ring leaves each member with the block of its own coordinate.
  void plan(std::uint32_t channel, std::uint32_t step, Rank rank, Plan& plan) const override {
    const auto [runs, number, in_run, reduces] = place_of(channel, step);
    const std::uint32_t ranks = dimensions().ranks;
    std::uint32_t first = channel * ranks;
    for (std::size_t i = 0; i < number; ++i)
      first += coordinate(channel, rank, runs[i].dimension) * narrow(ranks / runs[i].parts);
    const Run& run = runs[number];
    const std::uint32_t chunks = narrow(ranks / run.parts);
    const Ring ring{run.steps + 1};
    const std::uint32_t ring_step = reduces ? in_run : run.steps + in_run;
    const std::uint32_t block = ring.block_sent(coordinate(channel, rank, run.dimension), ring_step);
    plan.send({moved(channel, rank, run.dimension, 1), {first + block * chunks, chunks}, ring.action(ring_step)});
    plan.receive(moved(channel, rank, run.dimension, run.steps));
  }
};

}  // namespace

Algorithm bucket_all_reduce() {
  return on_torus(
      {.name = "bucket",
       .schedule = [](const JobShape& job, const CostModel&, Bytes) { return std::make_unique<Bucket>(job); }},
      bucket_runs);
}

}  // namespace fabricheck
