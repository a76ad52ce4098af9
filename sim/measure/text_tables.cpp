// A table is found by its header, and its columns by their names: nccl-tests alone has had several layouts. The
// comments around it say what was run.
#include <utility>

#include "common/text.hpp"
#include "sim/measure/text_rows.hpp"

namespace fabricheck {
namespace {

// The word so many places after the first `word`, or an empty text.
std::string_view after(const Words& words, std::string_view word, std::ptrdiff_t places = 1) {
  const auto found = std::find(words.begin(), words.end(), word);
  return words.end() - found > places ? found[places] : std::string_view();
}

// OSU's names have blanks in them, and most end with a unit.
std::vector<std::string> osu_columns(const Words& words) {
  std::vector<std::string> columns;
  bool is_open = false;
  for (const std::string_view word : words) {
    if (!is_open) columns.emplace_back();
    columns.back().append(is_open && word[0] != '(' ? " " : "").append(word);
    is_open = !word.ends_with(')') && word != "Size" && word != "Iterations" && word != "Validation";
  }
  return columns;
}

// Empty if the table has no times that we can use.
std::string time_column_of(const LogTable& table) {
  const auto first_of = [&table](std::initializer_list<const char*> names) {
    const auto* found =
        std::find_if(names.begin(), names.end(), [&table](const char* name) { return table.has(name); });
    return found == names.end() ? "" : *found;
  };
  if (table.tool == Tool::nccl_tests) return first_of({"time", "cputime"});
  if (table.tool == Tool::imb) return first_of({"t_avg[usec]", "t[usec]", "t_pure[usec]"});
  return first_of({"Pure Comm.(us)", "Avg Latency(us)", "Latency(us)"});
}

class TableReader {
 public:
  explicit TableReader(LineReader& reader) : reader_(reader) {}

  std::vector<LogTable> read() && {
    const std::vector<LogLine> lines = read_log_lines(reader_);
    for (auto line = lines.begin(); line != lines.end();) {
      const auto end =
          std::find_if(line, lines.end(), [](const LogLine& each) { return each.kind != LogLine::Kind::figures; });
      if (is_open_) add_rows({line, end});
      if (end == lines.end()) break;
      const Words words = split_words(end->text);
      place_ = reader_.place(end->number);
      end->kind == LogLine::Kind::header ? read_header(words) : read_comment(words);
      line = end + 1;
    }
    close_table();
    return std::move(tables_);
  }

 private:
  void add_rows(std::span<const LogLine> lines) {
    LogTable& table = tables_.back();
    const std::size_t before = table.rows.size();
    read_rows(lines, reader_, table);
    if (table.tool != Tool::osu) return;
    for (LogRow& row : std::span(table.rows).subspan(before)) row.type = datatype_;
  }

  void read_comment(const Words& words) {
    const std::string_view first = words[0];
    if (first == "OSU") {
      begin_benchmark(Tool::osu);
      const std::string_view name = after(words, first, 2);
      next_.title = name == "Non-blocking" ? after(words, name) : name;
    } else if (first == "Datatype:") {
      datatype_ = after(words, first).substr(0, after(words, first).find('.'));
    } else if (first == "Benchmarking") {
      begin_benchmark(Tool::imb);
      next_.title = after(words, first);
    } else if (first == "#processes") {
      if (const std::optional<PrintedNumber> count = number_starting(after(words, "=")))
        next_.processes = static_cast<Count>(count->value);
    } else if (first == "(" && after(words, first, 2) == "groups") {
      next_.groups = count_in(after(words, first));
      next_.processes = count_in(after(words, "of"));
    } else if (first.starts_with("Intel")) {
      read_banner(words);
    } else {
      read_nccl_comment(words);
    }
  }

  // "Intel(R) MPI Benchmarks 2021.11, MPI-1 part", and once "Intel (R) MPI Benchmark Suite V3.2.4, MPI-1 part".
  void read_banner(const Words& words) {
    const std::string_view suite = after(words, "Suite");
    const std::optional<PrintedNumber> version =
        number_starting(suite.starts_with('V') ? suite.substr(1) : after(words, "Benchmarks"));
    if (version) imb_version_ = version->value;
  }

  void read_nccl_comment(const Words& words) {
    const std::string_view first = words[0];
    const std::optional<Count> rank = count_in(after(words, "Rank"));
    if (!after(words, "starting:").empty()) {
      begin_benchmark(Tool::nccl_tests);
      next_.title = after(words, "starting:");
    } else if (first == "nThread") {
      continue_preamble();
      awaits_footer_ = true;
    } else if (rank && !after(words, "on").empty()) {
      continue_preamble();
      next_.devices[*rank] = {count_in(after(words, "Group")).value_or(0), std::string(after(words, "on")),
                              std::string(after(words, "device")).append(after(words, "device", 2))};
    } else if (first == "in-place") {
      continue_preamble();
      next_.is_in_place = true;
    } else if ((first == "Out" || first == "Avg") && is_open_) {
      if (first == "Out" && words.back() == "FAILED")
        tables_.back().warnings.push_back(place_ + ": the benchmark reports wrong results");
      awaits_footer_ = false;
      begin_benchmark(Tool::nccl_tests);
    }
  }

  void read_header(const Words& words) {
    const Tool tool = words[0] == "size" ? Tool::nccl_tests : (words[0] == "Size" ? Tool::osu : Tool::imb);
    LogTable header{.tool = tool};
    header.columns = tool == Tool::osu ? osu_columns(words) : std::vector<std::string>(words.begin(), words.end());
    header.time_column = time_column_of(header);
    if (header.time_column.empty()) {
      if (tool != Tool::nccl_tests) close_table();
      return;
    }
    const bool follows_a_header = is_open_ && tables_.back().rows.empty();
    if (tool != next_.tool || (tool == Tool::nccl_tests && is_open_ && !follows_a_header)) begin_benchmark(tool);
    if (follows_a_header && is_open_) {
      tables_.back().second_header = place_;
    } else {
      tables_.push_back(next_);
    }
    LogTable& table = tables_.back();
    table.place = place_;
    table.columns = std::move(header.columns);
    table.time_column = std::move(header.time_column);
    table.version = imb_version_;
    is_open_ = true;
  }

  void close_table() {
    if (is_open_ && std::exchange(awaits_footer_, false))
      tables_.back().warnings.push_back(tables_.back().place +
                                        ": this table has no footer, so the log may be cut short");
    is_open_ = false;
  }

  void begin_benchmark(Tool tool) {
    close_table();
    next_ = {.tool = tool};
    awaits_footer_ = false;
    datatype_.clear();
  }

  // Any line before the header of nccl-tests may be the first that the log has of a benchmark.
  void continue_preamble() {
    if (is_open_ || next_.tool != Tool::nccl_tests) begin_benchmark(Tool::nccl_tests);
  }

  LineReader& reader_;
  std::string place_;  // of the comment being read
  std::vector<LogTable> tables_;
  bool is_open_ = false;  // the last table takes rows
  std::optional<double> imb_version_;

  // Of the benchmark being read. What its comments say holds for every table under them.
  LogTable next_;
  std::string datatype_;
  bool awaits_footer_ = false;
};

}  // namespace

std::vector<LogTable> read_text_tables(LineReader& reader) { return TableReader(reader).read(); }

}  // namespace fabricheck
