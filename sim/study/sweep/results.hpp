// Reads a sweep's records back from its journals, and writes its tables.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/study/sweep/journal.hpp"

namespace fabricheck {

// The names of several records, each once. A new name goes after the one that it follows in its own record.
class ColumnNames {
 public:
  void add(const Record& record);

  // Appends the record's values under these names, and null where it has none.
  void fill(const Record& record, Record& row) const;

 private:
  std::vector<std::string> names_;
};

// The layout of a table of points: `point`, the axes, `status`, `message`, a row's fields, the point's counts and the
// axes' numbers. Points of different families have different counts, so the columns are known only once all have been
// added.
class PointTable {
 public:
  explicit PointTable(const Points& points) : points_(points) {}

  void add_columns(const PointRecord& record);

  // A point that failed as a whole has one row.
  [[nodiscard]] std::vector<Record> rows_of(const PointRecord& record) const;

 private:
  const Points& points_;
  ColumnNames of_rows_, of_counts_;
};

// How many points there are of each kind.
struct PointCounts {
  Count fine = 0, failed = 0, missing = 0;
  Count failed_in_part = 0;  // of the failed: some of their rows have results
  Count failed_checks = 0;   // those that failed in part too
};

// What a sweep's folder holds so far. It keeps where each point's record is, not the records.
class SweepResults {
 public:
  explicit SweepResults(const Folder& folder);

  [[nodiscard]] const Points& points() const { return points_; }
  [[nodiscard]] bool has(Count point) const { return entries_[point].length != 0; }
  [[nodiscard]] PointCounts counts() const;

  // Of a point that it has.
  [[nodiscard]] const RecordHead& head(Count point) const { return entries_[point].head; }
  [[nodiscard]] PointRecord record(Count point) const;

  // In point order.
  void for_each(const std::function<void(const PointRecord&)>& visit) const;

 private:
  Points points_;
  std::vector<JournalEntry> entries_;  // by point
  std::vector<std::string> files_;
};

struct SweepTables {
  std::vector<Record> results, summary;
};

// The points that the folder's results.csv has rows for and its journals lack, as when those have been removed.
Count points_only_in_table(const Folder& folder, const SweepResults& results);

// Replaces results.csv and summary.csv, unless that would lose such points. The rows also go into `copy` if there is
// one. Returns notes on them.
std::vector<std::string> write_tables(const Folder& folder, const SweepResults& results, SweepTables* copy = nullptr);

std::string sweep_as_json(const Folder& folder, const SweepResults& results, const SweepTables& tables);

// The shards that lack points, as Slurm's --array takes them: "3,7-9".
std::string missing_shards(const Folder& folder, const SweepResults& results, Count shard_count);

}  // namespace fabricheck
