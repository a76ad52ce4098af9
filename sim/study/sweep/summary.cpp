#include "sim/study/sweep/summary.hpp"

#include <set>

#include "collectives/workloads/traffic/columns.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

Record identity_of(const Record& row) {
  Record identity;
  for (const char* name : {column::collective, column::algorithm, column::ranks, column::size})
    identity.push_back({name, value_of(row, name)});
  return identity;
}

double time_in(const Record& row, const std::string& name) {
  if (const std::optional<double> time = as_number(value_of(row, name))) return *time;
  throw bad_input("a sweep's record has no " + name);
}

Record statistics_record(const Summary::Pool& pool, const Statistics& statistics, Count failed_points) {
  const bool is_empty = pool.samples.empty();
  const auto if_any = [is_empty](double value) { return is_empty ? Value() : Value(value); };
  return {{column::model, is_empty ? Value() : Value(mean_of(pool.predictions))},
          {"seeds", Count{pool.samples.size()}},
          {"failed_seeds", failed_points + pool.failed_rows},
          {"mean_s", if_any(statistics.mean)},
          {"median_s", if_any(statistics.median)},
          {"p95_s", if_any(statistics.p95)},
          {"ci95_low_s", or_null(statistics.ci95_low)},
          {"ci95_high_s", or_null(statistics.ci95_high)},
          {"ci95_note", std::string(pool.is_saturated ? "past saturation at some seed" : statistics.ci95_note)}};
}

}  // namespace

Record Summary::columns() { return statistics_record({}, {}, 0); }

Record Summary::statistics(const Setting& setting, const Pool& pool) const {
  const Statistics statistics = pool.samples.empty() ? Statistics() : statistics_of(pool.samples, points_);
  Record record = statistics_record(pool, statistics, setting.failed_points);
  append(record, {{"least_s", statistics.least}, {"most_s", statistics.most}});
  return record;
}

void Summary::add(const PointRecord& record) {
  Setting& setting = settings_[points_.without_seeds(record.point)];
  if (record.rows.empty()) {
    ++setting.failed_points;
    return;
  }
  const Seeds seeds = points_.seeds(record.point);
  std::set<RowKey> seen;
  for (const PointRow& row : record.rows) {
    const RowKey key = row.key();
    if (!seen.insert(key).second) continue;  // a size that is listed twice is still one sample
    const auto [number, is_new] = setting.pool_numbers.try_emplace(key, setting.pools.size());
    if (is_new) setting.pools.push_back({key, identity_of(row.fields), {}, {}});
    Pool& pool = setting.pools[number->second];
    if (row.failure) {
      ++pool.failed_rows;
      continue;
    }
    if (pool.samples.empty()) pool.identity = identity_of(row.fields);  // a failed row lacks the ranks
    pool.is_saturated |= value_of(row.fields, column::saturated) == Value(true);
    if (pool.is_saturated) {
      pool.samples.clear();
      continue;
    }
    pool.samples.push_back({record.point, seeds, time_in(row.fields, column::simulated)});
    pool.predictions.push_back(time_in(row.fields, column::model));
    pool.rate_tolerance = value_of(row.fields, column::rate_tolerance);
    rate_tolerance_ = std::max(rate_tolerance_, as_number(pool.rate_tolerance));
  }
}

std::vector<std::string> Summary::for_each(const std::function<void(const Record& row, bool is_header)>& visit) const {
  std::map<std::string_view, Count> rows_by_note;
  const auto row_of = [&](Count first, const Pool& pool, Count failed_points) {
    Record row = points_.label_without_seeds(first);
    row.erase(row.begin());  // a row pools several points
    append(row, pool.identity);
    const Statistics statistics = pool.samples.empty() ? Statistics() : statistics_of(pool.samples, points_);
    if (!statistics.ci95_note.empty()) ++rows_by_note[statistics.ci95_note];
    append(row, statistics_record(pool, statistics, failed_points));
    if (rate_tolerance_) row.push_back({column::rate_tolerance, pool.rate_tolerance});
    append(row, points_.quantities(first));
    return row;
  };
  const Pool no_pool{{}, identity_of({}), {}, {}};
  visit(row_of(0, no_pool, 0), true);
  for (const auto& [first, setting] : settings_) {
    if (setting.pools.empty()) visit(row_of(first, no_pool, setting.failed_points), false);
    for (const Pool& pool : setting.pools) visit(row_of(first, pool, setting.failed_points), false);
  }
  std::vector<std::string> notes;
  notes.reserve(rows_by_note.size());
  for (const auto& [note, rows] : rows_by_note)
    notes.push_back("summary.csv has no interval in " + counted(rows, "row") + ": " + std::string(note));
  return notes;
}

}  // namespace fabricheck
