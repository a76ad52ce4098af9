// The simulated time over the seeds, for each algorithm and size at each setting of the other axes. Both summary.csv
// and the report's figure of seeds are made from it.
#pragma once

#include <map>
#include <vector>

#include "sim/study/sweep/journal.hpp"
#include "sim/study/sweep/statistics.hpp"

namespace fabricheck {

class Summary {
 public:
  // One algorithm at one size.
  struct Pool {
    RowKey key;
    Record identity;  // collective, algorithm, ranks and size_bytes
    std::vector<SeedSample> samples;
    std::vector<double> predictions;
    Count failed_rows = 0;
    Value rate_tolerance{};
    bool is_saturated = false;  // at some seed, so that the times of the others would mislead
  };

  // The points that differ only in their seeds.
  struct Setting {
    std::vector<Pool> pools;  // in the order of the rows
    std::map<RowKey, std::size_t> pool_numbers;
    Count failed_points = 0;  // that have no rows
  };

  explicit Summary(const Points& points) : points_(points) {}

  // Those that it adds to the axes and to a row's identity.
  static Record columns();

  void add(const PointRecord& record);

  [[nodiscard]] const std::map<Count, Setting>& settings() const { return settings_; }  // by first point

  // Those columns, and the least and the greatest time.
  [[nodiscard]] Record statistics(const Setting& setting, const Pool& pool) const;

  // Visits a row that gives only the columns, and then the others. Returns notes on the intervals that it left out.
  std::vector<std::string> for_each(const std::function<void(const Record& row, bool is_header)>& visit) const;

 private:
  const Points& points_;
  std::map<Count, Setting> settings_;
  std::optional<double> rate_tolerance_;  // the largest that any row has
};

}  // namespace fabricheck
