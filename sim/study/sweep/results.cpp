#include "sim/study/sweep/results.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>

#include "common/files.hpp"
#include "common/host_list.hpp"
#include "common/table/json.hpp"
#include "common/text.hpp"
#include "sim/analysis/columns.hpp"
#include "sim/study/sweep/shards.hpp"
#include "sim/study/sweep/summary.hpp"

namespace fabricheck {
namespace {

// Of two records of one point, the one that lacks less counts.
Count rows_lacking(const RecordHead& head) { return is_failure(head.status) ? UINT64_MAX : head.failed_rows; }

}  // namespace

void ColumnNames::add(const Record& record) {
  std::size_t next = 0;
  for (const Field& field : record) {
    if (next < names_.size() && names_[next] == field.name) {
      ++next;
    } else if (const auto found = std::find(names_.begin(), names_.end(), field.name); found != names_.end()) {
      next = static_cast<std::size_t>(found - names_.begin()) + 1;
    } else {
      names_.insert(names_.begin() + static_cast<std::ptrdiff_t>(next++), field.name);
    }
  }
}

void ColumnNames::fill(const Record& record, Record& row) const {
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const bool is_in_place = i < record.size() && record[i].name == names_[i];
    row.push_back({names_[i], is_in_place ? record[i].value : value_of(record, names_[i])});
  }
}

void PointTable::add_columns(const PointRecord& record) {
  for (const PointRow& row : record.rows) {
    if (!row.failure) of_rows_.add(row.fields);
  }
  of_counts_.add(record.counts);
}

std::vector<Record> PointTable::rows_of(const PointRecord& record) const {
  std::vector<Record> rows;
  const Record label = points_.label(record.point);
  const auto add = [&](const PointRow& row) {
    Record& fields = rows.emplace_back(label);
    append(fields,
           {{"status", std::string(row.failure ? "failed" : "ok")}, {"message", row.failure.value_or(record.message)}});
    of_rows_.fill(row.fields, fields);
    of_counts_.fill(record.counts, fields);
    append(fields, points_.quantities(record.point));
  };
  if (record.rows.empty()) add({{}, record.message});
  for (const PointRow& row : record.rows) add(row);
  return rows;
}

SweepResults::SweepResults(const Folder& folder)
    : points_(snapshot_document(folder.input())), entries_(points_.size()) {
  // A point may have been run twice. Results are the same each time, and of two failures the later counts.
  files_ = scan_journals(folder, points_, [this](const JournalEntry& entry) {
    const Count point = entry.head.point;
    if (!has(point) || rows_lacking(entry.head) <= rows_lacking(entries_[point].head)) entries_[point] = entry;
  });
}

PointCounts SweepResults::counts() const {
  PointCounts counts;
  for (const JournalEntry& entry : entries_) {
    const RecordHead& head = entry.head;
    if (entry.length == 0) {
      ++counts.missing;
    } else if (!head.is_complete()) {
      ++counts.failed;
      if (!is_failure(head.status)) ++counts.failed_in_part;
    } else if (head.status == Status::fine) {
      ++counts.fine;
    }
    if (head.status == Status::check_failed) ++counts.failed_checks;
  }
  return counts;
}

PointRecord SweepResults::record(Count point) const {
  const JournalEntry& entry = entries_[point];
  std::ifstream stream(files_[entry.file], std::ios::binary);
  return read_record(stream, files_[entry.file], entry);
}

void SweepResults::for_each(const std::function<void(const PointRecord&)>& visit) const {
  constexpr std::size_t max_open_files = 256;
  std::map<std::uint32_t, std::ifstream> streams;
  for (const JournalEntry& entry : entries_) {
    if (entry.length == 0) continue;
    if (streams.size() == max_open_files && !streams.contains(entry.file)) streams.erase(streams.begin());
    std::ifstream& stream = streams.try_emplace(entry.file, files_[entry.file], std::ios::binary).first->second;
    visit(read_record(stream, files_[entry.file], entry));
  }
}

Count points_only_in_table(const Folder& folder, const SweepResults& results) {
  if (results.counts().missing == 0) return 0;
  std::set<Count> lost;
  std::ifstream table(folder.file("results.csv"));
  bool is_in_quotes = false;
  for (std::string line; std::getline(table, line); is_in_quotes ^= std::ranges::count(line, '"') % 2 == 1) {
    Count point = 0;
    if (is_in_quotes || std::from_chars(line.data(), line.data() + line.size(), point).ec != std::errc()) continue;
    if (point < results.points().size() && !results.has(point)) lost.insert(point);
  }
  if (!lost.empty())
    for_each_line(folder, results.points().size(),
                  [&lost](const JournalEntry& entry) { lost.erase(entry.head.point); });
  return lost.size();
}

std::vector<std::string> write_tables(const Folder& folder, const SweepResults& results, SweepTables* copy) {
  OutputFile table(folder.file("results.csv"));
  OutputFile over_seeds(folder.file("summary.csv"));
  PointTable layout(results.points());
  layout.add_columns({.rows = {{in_columns(common_columns(), {})}}});
  Summary summary(results.points());
  results.for_each([&](const PointRecord& record) {
    layout.add_columns(record);
    summary.add(record);
  });

  table.write(csv_header(layout.rows_of({}).front()));
  results.for_each([&](const PointRecord& record) {
    for (const Record& row : layout.rows_of(record)) {
      table.write(csv_row(row));
      if (copy != nullptr) copy->results.push_back(row);
    }
  });
  std::vector<std::string> notes = summary.for_each([&](const Record& row, bool is_header) {
    over_seeds.write(is_header ? csv_header(row) : csv_row(row));
    if (copy != nullptr && !is_header) copy->summary.push_back(row);
  });
  if (const Count lost = points_only_in_table(folder, results); lost > 0)
    return {fmt::format("results.csv and summary.csv are left as they were, since they have {} that the journals lack",
                        counted(lost, "point"))};
  over_seeds.flush();
  table.commit();
  over_seeds.commit();
  return notes;
}

std::string sweep_as_json(const Folder& folder, const SweepResults& results, const SweepTables& tables) {
  const PointCounts counts = results.counts();
  Json json = new_output();
  json["name"] = folder.name();
  json["points"] = {{"total", results.points().size()},
                    {"fine", counts.fine},
                    {"failed", counts.failed},
                    {"missing", counts.missing},
                    {"failed_checks", counts.failed_checks}};
  json["passed"] = counts.missing + counts.failed_checks == 0;
  for (const char* list : {"findings", "results", "summary"}) json[list] = Json::array();
  std::set<std::string> messages{""};
  for (const Record& row : tables.results) {
    const std::string message = plain_text(value_of(row, "message"));
    if (messages.insert(message).second)
      json["findings"].push_back("point " + plain_text(value_of(row, "point")) + ": " + message);
    json["results"].push_back(json_of(row));
  }
  for (const Record& row : tables.summary) json["summary"].push_back(json_of(row));
  return json_text(json);
}

std::string missing_shards(const Folder& folder, const SweepResults& results, Count shard_count) {
  const Shards shards(results.points(), shard_count, folder.origin());
  std::set<Count> numbers;
  for (Count point = 0; point < results.points().size(); ++point) {
    if (!results.has(point)) numbers.insert(shards.shard_of(point));
  }
  std::vector<std::string> names;
  for (const Count number : numbers) names.push_back(std::to_string(number));
  return replace_all(replace_all(compress_host_list(names), "[", ""), "]", "");
}

}  // namespace fabricheck
