// Which of a job's algorithms is fastest at each size: by formula under `size`, and by replay under `run`.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/row.hpp"
#include "topology/sizing.hpp"

namespace fabricheck {

// From this size on, up to the next crossover, this algorithm has the lowest predicted time.
struct Crossover {
  Bytes from;
  std::string algorithm;
};

struct Fastest {
  Bytes size;
  std::vector<std::string> by_replay;  // all that tie
  std::string by_formula;              // one of those, if the formulas allow it
};

struct Ranking {
  std::vector<Crossover> crossovers;  // by formula, from 0 bytes to the largest message, to the byte
  std::vector<std::string> warnings;  // why a replay may rank them otherwise
  std::vector<Fastest> fastest;       // by rising size
  bool has_rivals = false;

  // Empty if the job has only one algorithm.
  [[nodiscard]] std::vector<std::string> sentences() const;
};

Ranking rank_by_formula(const std::vector<Prediction>& predictions, const JobContext& context, const FabricSpec& fabric,
                        const Sizing& sizing);

// A size at which some row is a mismatch is left out.
Ranking rank_by_replay(const std::vector<ResultRow>& rows);

}  // namespace fabricheck
