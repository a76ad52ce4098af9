// Tells the user of a run how much its simulations have to replay, and then how far they have come.
#pragma once

#include <string>
#include <vector>

#include "common/process_pool.hpp"
#include "sim/network/model.hpp"
#include "sim/study/study.hpp"

namespace fabricheck {

// Follows simulations that run in child processes.
class Forecaster {
 public:
  // Gives a row's work without its neighbours or, given its time alone, beside them.
  using WorkOf = std::function<ReplayWork(std::size_t row, std::optional<double> time_alone)>;

  // Announces the work without the neighbours. The options must have `on_progress`.
  Forecaster(std::vector<std::string> row_names, WorkOf work_of, const RunOptions& options);

  // A child calls it.
  void record(std::size_t row, const Progress& progress) const;

  // The parent calls it now and then, with 1 for each row that is done. It shows the earliest stage that a row is in.
  // How much the neighbours send depends on how long the job lasts, so their work is announced once that is known.
  void report(std::span<const double> is_done);

 private:
  [[nodiscard]] Progress progress_of(std::size_t row) const;
  bool announce(const std::vector<ReplayWork>& works) const;

  std::vector<std::string> names_;
  WorkOf work_of_;
  const RunOptions& options_;
  SharedNumbers records_;
  std::vector<ReplayWork> alone_, with_neighbours_;  // by row
  std::vector<bool> knows_time_alone_;               // by row
  bool has_warned_of_neighbours_ = false;
  Progress shown_;
};

}  // namespace fabricheck
