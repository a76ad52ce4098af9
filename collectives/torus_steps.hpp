// What the all-reduces for a torus have in common. The buffer is split over 2D channels, one for each first dimension
// and direction. Each reduce-scatters in some runs of equal steps, and then all-gathers in the same runs backwards.
//
// Ranks that are no block of a torus count as one ring, whose two channels share each rank's port.
#pragma once

#include "collectives/algorithm.hpp"
#include "common/grid.hpp"

namespace fabricheck {

class TorusSchedule : public Schedule {
 public:
  struct Run {
    std::uint32_t dimension, steps;
    Count parts;             // each transfer is one in so many of its channel's chunks
    std::uint32_t hops = 1;  // that it goes
    std::uint32_t turn = 0;  // how many runs have had this dimension before
  };
  using Runs = std::vector<Run>;
  using RunsOf = Runs (*)(const Grid& grid, std::uint32_t first_dimension);

  TorusSchedule(const JobShape& job, RunsOf runs_of);

  [[nodiscard]] std::uint32_t repeats(std::uint32_t step) const override;
  [[nodiscard]] std::uint32_t hops(Rank from, Rank to) const override;

 protected:
  struct Place {
    const Runs& runs;
    std::size_t run;
    std::uint32_t step;  // within it
    bool reduces;
  };

  [[nodiscard]] Place place_of(std::uint32_t channel, std::uint32_t step) const;

  // The second channel of each dimension sees every coordinate mirrored.
  [[nodiscard]] std::uint32_t coordinate(std::uint32_t channel, Rank rank, std::uint32_t dimension) const;
  [[nodiscard]] Rank moved(std::uint32_t channel, Rank rank, std::uint32_t dimension, Count places) const;

  Grid grid;

 private:
  std::vector<Runs> runs_;  // by first dimension
};

// Gives the algorithm its formula, its caveats and its caution. The formula is the time of the slowest channel.
Algorithm on_torus(Algorithm algorithm, TorusSchedule::RunsOf runs_of);

// The sides that have cables.
Grid grid_of(const JobShape& job);

}  // namespace fabricheck
