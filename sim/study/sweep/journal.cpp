#include "sim/study/sweep/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "common/digest.hpp"
#include "common/files.hpp"
#include "common/inputs.hpp"
#include "common/table/json.hpp"
#include "common/version.hpp"

namespace fabricheck {
namespace {

// {"sum":"16 hex digits","exit":0,"point":17,"failed":2,"revision":1, ... where "failed" counts the failed rows, if
// any.
constexpr std::string_view before_sum = R"({"sum":")";
constexpr std::string_view before_status = R"(","exit":)";
constexpr std::string_view before_point = R"(,"point":)";
constexpr std::string_view before_failed = R"(,"failed":)";
constexpr std::string_view before_revision = R"(,"revision":)";
constexpr std::size_t sum_digits = 16;

}  // namespace

RowKey PointRow::key() const {
  const Count* size = std::get_if<Count>(&value_of(fields, column::size));
  return {plain_text(value_of(fields, column::algorithm)), size != nullptr ? *size : 0};
}

std::string PointRow::name() const {
  const auto [algorithm, size] = key();
  return value_of(fields, column::size) == Value() ? algorithm : algorithm + " at " + format_size(size);
}

Count PointRecord::failed_rows() const {
  return static_cast<Count>(
      std::count_if(rows.begin(), rows.end(), [](const PointRow& row) { return row.failure.has_value(); }));
}

std::string encode_record(const PointRecord& record, std::string_view identity) {
  Json rows = Json::array();
  Json failed = Json::array();
  for (const PointRow& row : record.rows) {
    if (row.failure) {
      failed.push_back(
          {{"row", rows.size() + failed.size()}, {"message", *row.failure}, {"fields", json_of(row.fields)}});
      if (row.does_not_fit) failed.back()["does_not_fit"] = true;
    } else {
      rows.push_back(json_of(row.fields));
    }
  }
  const std::string count = failed.empty() ? "" : fmt::format("{}{}", before_failed, failed.size());
  Json json{{"revision", current_revision},
            {"version", program_version()},
            {"message", record.message},
            {"rows", std::move(rows)},
            {"counts", json_of(record.counts)}};
  if (!failed.empty()) json["failed_rows"] = std::move(failed);
  if (record.remarks.size() > 1) json["remarks"] = record.remarks;
  if (record.does_not_fit) json["does_not_fit"] = true;
  std::string rest = json_text(json, -1);
  rest.pop_back();
  const std::string body = fmt::format("{}{}{}{}{},{}", before_status, static_cast<int>(record.status), before_point,
                                       record.point, count, rest.substr(1));
  return fmt::format("{}{}{}\n", before_sum, Digest().add(identity).add(body).hex(), body);
}

std::optional<RecordHead> peek_record(std::string_view line, std::string_view identity) {
  const std::size_t body = before_sum.size() + sum_digits;
  const std::size_t number = body + before_status.size() + 1 + before_point.size();
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.size() <= number || !line.starts_with(before_sum)) return std::nullopt;
  if (line.substr(before_sum.size(), sum_digits) != Digest().add(identity).add(line.substr(body)).hex())
    return std::nullopt;
  const char status = line[body + before_status.size()];
  RecordHead head{.status = static_cast<Status>(status - '0')};
  const char* end = line.data() + line.size();
  const auto [after_point, error] = std::from_chars(&line[number], end, head.point);
  if (error != std::errc() || status < '0' || status > '3') return std::nullopt;
  const char* at = after_point;
  for (const auto& [lead, value] :
       {std::pair(before_failed, &head.failed_rows), std::pair(before_revision, &head.revision)}) {
    if (std::string_view(at, end).starts_with(lead)) at = std::from_chars(at + lead.size(), end, *value).ptr;
  }
  return head;
}

PointRecord decode_record(std::string_view line) {
  try {
    const Json json = parse_json(line);
    PointRecord record{json.at("point"),
                       static_cast<Status>(json.at("exit").get<int>()),
                       json.at("message"),
                       {},
                       record_of(json.at("counts")),
                       json.value("does_not_fit", false),
                       json.value("remarks", std::vector<std::string>())};
    for (const Json& row : json.at("rows")) record.rows.push_back({record_of(row)});
    for (const Json& row : json.value("failed_rows", Json::array())) {
      const auto at = static_cast<std::ptrdiff_t>(std::min(row.at("row").get<std::size_t>(), record.rows.size()));
      record.rows.insert(record.rows.begin() + at, {record_of(row.at("fields")), row.at("message").get<std::string>(),
                                                    row.value("does_not_fit", false)});
    }
    return record;
  } catch (const Json::exception& error) {
    throw bad_input(std::string("a sweep's record cannot be read: ") + error.what());
  }
}

std::vector<std::string> for_each_line(const Folder& folder, Count points,
                                       const std::function<void(const JournalEntry&)>& visit) {
  std::vector<std::string> files = folder.journals();
  for (std::uint32_t file = 0; file < files.size(); ++file) {
    add_input(files[file]);
    std::ifstream stream(files[file], std::ios::binary);
    Count offset = 0;
    for (std::string line; std::getline(stream, line) && !stream.eof(); offset += line.size() + 1) {
      const auto head = peek_record(line, folder.identity());
      if (head && head->point < points) visit({*head, offset, file, narrow(line.size())});
    }
    if (!stream.eof()) throw unfinished(system_failure("read", files[file]));
  }
  return files;
}

std::vector<std::string> scan_journals(const Folder& folder, const Points& points,
                                       const std::function<void(const JournalEntry&)>& visit) {
  const std::uint32_t first = folder.origin().revision;
  std::uint32_t latest = folder.is_open_for_running() ? current_revision : first;
  if (latest < current_revision)
    for_each_line(folder, points.size(),
                  [&latest](const JournalEntry& entry) { latest = std::max(latest, entry.head.revision); });
  return for_each_line(folder, points.size(), [&](const JournalEntry& entry) {
    const std::uint32_t own = entry.head.revision;
    if (own > current_revision)
      throw bad_input(in_quotes(folder.path()) + " has rows of a later release of fabricheck; use that one");
    if (own < first) return;  // that release did not know the folder's defaults
    if (own == latest || change_of_meaning(points.document(entry.head.point), own, latest).empty()) visit(entry);
  });
}

PointRecord read_record(std::istream& journal, const std::string& path, const JournalEntry& entry) {
  std::string line(entry.length, '\0');
  if (!journal.seekg(static_cast<std::streamoff>(entry.offset)).read(line.data(), entry.length))
    throw unfinished(system_failure("read", path));
  return decode_record(line);
}

JournalWriter::~JournalWriter() {
  if (descriptor_ >= 0) close(descriptor_);
}

void JournalWriter::append(std::string_view line) {
  while (descriptor_ < 0) {
    path_ = folder_.new_journal();
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) throw unfinished(system_failure("write", path_));
    synced_ = std::chrono::steady_clock::now();
  }
  while (!line.empty()) {
    const ssize_t written = write(descriptor_, line.data(), line.size());
    if (written < 0 && errno != EINTR) {
      throw unfinished(system_failure("write", path_) +
                       ". The points finished so far are kept; run the same command again to go on");
    }
    line.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  is_synced_ = false;
}

void JournalWriter::sync_if_due() {
  if (!is_synced_ && std::chrono::steady_clock::now() - synced_ > std::chrono::seconds(5)) sync();
}

void JournalWriter::sync() {
  if (descriptor_ >= 0 && fdatasync(descriptor_) != 0) throw unfinished(system_failure("write", path_));
  synced_ = std::chrono::steady_clock::now();
  is_synced_ = true;
}

}  // namespace fabricheck
