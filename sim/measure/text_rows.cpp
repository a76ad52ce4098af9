#include "sim/measure/text_rows.hpp"

#include <array>

#include "common/text.hpp"

namespace fabricheck {
namespace {

using Fault = LogRow::Fault;

constexpr std::array nccl_types{"int8",  "uint8",  "int32",    "uint32", "int64",  "uint64",   "half",
                                "float", "double", "bfloat16", "f8e4m3", "f8e5m2", "fp8_e4m3", "fp8_e5m2"};
constexpr std::array nccl_operations{"sum", "prod", "max", "min", "avg", "mulsum", "none"};

// The name with which the word begins, or an empty text.
std::string_view name_starting(std::string_view word, std::span<const char* const> names) {
  const auto found =
      std::find_if(names.begin(), names.end(), [word](const char* name) { return word.starts_with(name); });
  return found == names.end() ? "" : *found;
}

bool is_decimal(std::string_view word) { return word.find('.') != std::string_view::npos && number_in_word(word); }
bool is_cell(std::string_view word) { return word == "N/A" || number_in_word(word); }

// A row of nccl-tests opens with a size, a count and a type. A type that is new to us counts at the start of a full
// line.
bool opens_nccl_row(const Words& words, std::size_t at) {
  constexpr std::size_t shortest_row = 7;
  return at + 2 < words.size() && count_in(words[at]) && count_in(words[at + 1]) &&
         (!name_starting(words[at + 2], nccl_types).empty() ||
          (at == 0 && words.size() >= shortest_row && !is_digit(words[2][0]) && is_cell(words[shortest_row - 1])));
}

// Whether the cells of a row go on here, after other output. That seldom has three numbers in a row, with decimals.
bool resumes_nccl_row(const Words& words, std::size_t at) {
  return at + 2 < words.size() && (is_decimal(words[at]) || is_decimal(words[at + 1])) && is_cell(words[at]) &&
         is_cell(words[at + 1]) && is_cell(words[at + 2]);
}

// The first place in the line that passes the test, or the number of words.
std::size_t first_place(const Words& words, bool (*test)(const Words&, std::size_t)) {
  std::size_t at = 0;
  while (at < words.size() && !test(words, at)) ++at;
  return at;
}

// nccl-tests prints a row in pieces as it runs, so NCCL's own messages often land inside one.
class NcclRow {
 public:
  // Reads the cells before the time. `redop` may be blank.
  NcclRow(const Words& words, std::size_t at, const LogTable& table, std::string place) {
    row_.place = std::move(place);
    row_.size = count_in(words[at]).value_or(0);
    at += 2;
    const auto take = [&](std::string_view cell) {
      in_other_output_ = words[at++] != cell;
      return std::string(cell);
    };
    const auto has_next = [&](std::string_view column) {
      return table.has(column) && !in_other_output_ && at < words.size();
    };
    const std::string_view type = name_starting(words[at], nccl_types);
    row_.type = take(type.empty() ? words[at] : type);
    if (has_next("redop") && !name_starting(words[at], nccl_operations).empty())
      row_.redop = take(name_starting(words[at], nccl_operations));
    if (has_next("root") && (words[at].starts_with("-1") || is_digit(words[at][0]))) {
      row_.has_root = is_digit(words[at][0]);
      take(row_.has_root ? words[at].substr(0, words[at].find_first_not_of("0123456789")) : "-1");
    }
    add(words, at);
  }

  // Whether the line may be the rest of this row. Other output may have added a cell or two to it.
  [[nodiscard]] bool has_room_for(const Words& words, const LogTable& table) const {
    const Words rest(words.begin() + static_cast<std::ptrdiff_t>(first_place(words, resumes_nccl_row)), words.end());
    const auto more = static_cast<std::size_t>(std::count_if(rest.begin(), rest.end(), is_cell));
    return cells_.size() + more < table.columns.size() - table.position_of(table.time_column) + leading_cells;
  }

  void add_line(const Words& words) {
    in_other_output_ = true;
    add(words, 0);
  }

  // The last cell of a log without a line end may have lost digits.
  LogRow finish(const LogTable& table, bool is_ended) && {
    if (cells_.size() < leading_cells + (is_ended ? 0 : 1) ||
        (was_interrupted_ && !(cells_[1].has_decimals() && cells_[2].has_decimals()))) {
      row_.fault = Fault::broken;
      return std::move(row_);
    }
    row_.time = cells_[0];
    row_.algbw = cells_[1];
    row_.busbw = cells_[2];
    const std::size_t first = table.position_of(table.time_column);
    for (std::size_t i = 0; i < cells_.size() && first + i < table.columns.size(); ++i)
      row_.failed_validation |= table.columns[first + i] == "#wrong" && cells_[i].value > 0;
    return std::move(row_);
  }

 private:
  static constexpr std::size_t leading_cells = 3;  // time, algbw and busbw

  void add(const Words& words, std::size_t at) {
    for (; at < words.size(); ++at) {
      was_interrupted_ |= in_other_output_ && cells_.size() < leading_cells;
      if (in_other_output_ && !resumes_nccl_row(words, at)) continue;
      in_other_output_ = !is_cell(words[at]);
      const std::optional<PrintedNumber> figure = number_starting(words[at]);
      // A whole number with text joined to it may as well be the start of that text.
      if (!in_other_output_ || (figure && (figure->has_decimals() || !cells_.empty()))) {
        cells_.push_back(figure.value_or(PrintedNumber{}));
        // The digits of a host name may have run into a count of errors.
        if (in_other_output_ && cells_.size() > leading_cells) cells_.back() = {};
      }
    }
  }

  LogRow row_;
  std::vector<PrintedNumber> cells_;  // from the time on
  bool in_other_output_ = false, was_interrupted_ = false;
};

void read_nccl_rows(std::span<const LogLine> lines, const LineReader& reader, LogTable& table) {
  std::optional<NcclRow> open;
  for (const LogLine& line : lines) {
    const Words words = split_words(line.text);
    const std::size_t start = first_place(words, opens_nccl_row);
    const bool has_lost_start = start == words.size() && first_place(words, resumes_nccl_row) < words.size() &&
                                !(open && open->has_room_for(words, table));
    if (open && (start < words.size() || has_lost_start)) {
      table.rows.push_back(std::move(*open).finish(table, true));
      open.reset();
    }
    if (start < words.size()) {
      open.emplace(words, start, table, reader.place(line.number));
    } else if (has_lost_start) {
      table.rows.push_back({.place = reader.place(line.number), .fault = Fault::overrun});
    } else if (open) {
      open->add_line(words);
    }
  }
  if (open) table.rows.push_back(std::move(*open).finish(table, lines.back().is_ended));
}

// OSU and Intel print every time with two decimals, so one with fewer has lost digits.
bool is_whole_time(const PrintedNumber& time) { return time.rounding < 0.01; }

bool opens_mpi_row(const Words& words) { return count_in(words[0]) && (words.size() == 1 || is_digit(words[1][0])); }

bool ends_like_mpi_row(const Words& words) {
  return is_decimal(words.back()) && (words.size() == 1 || is_digit(words[words.size() - 2].back()));
}

// Intel prints one of these in place of the times.
bool says_skipped(const Words& words) {
  constexpr std::array reasons{"out-of-mem", "int-overflow", "time-out"};
  return count_in(words[0]) && std::any_of(words.begin(), words.end(), [&reasons](std::string_view word) {
           return !name_starting(word, reasons).empty();
         });
}

LogRow mpi_row(const Words& words, const LogLine& line, const LogTable& table) {
  const auto cell = [&](std::string_view column) {
    const std::size_t at = table.position_of(column);
    return table.has(column) && at < words.size() ? words[at] : std::string_view();
  };
  const bool is_imb = table.tool == Tool::imb;
  // With a derived datatype, OSU's `Size` is that of the buffer from which the datatype picks.
  const std::string_view size_cell = cell(is_imb ? "bytes" : (table.has(transmit_size) ? transmit_size : "Size"));
  const std::optional<Count> size = count_in(size_cell);
  // Sizes rise, so one that ends the log has lost digits if it is no larger than the last.
  const bool ends_log = !line.is_ended && size_cell.data() == words.back().data();
  if (ends_log && (table.rows.empty() || size <= table.rows.back().size)) return {.fault = Fault::broken};
  const std::string_view time_cell = cell(table.time_column);
  const std::optional<PrintedNumber> time = number_starting(time_cell);
  const bool may_be_torn = !is_cell(time_cell) || (!line.is_ended && time_cell.data() == words.back().data());
  if (!size || !time || (may_be_torn && !is_whole_time(*time))) return {.fault = Fault::broken};

  const std::optional<PrintedNumber> least = number_in_word(cell(is_imb ? "t_min[usec]" : "Min Latency(us)"));
  const std::optional<PrintedNumber> most = number_in_word(cell(is_imb ? "t_max[usec]" : "Max Latency(us)"));
  if (least && most && line.is_ended &&
      time->interval().within({least->interval().least, most->interval().most}).is_empty())
    return {.fault = Fault::off_range};
  return {.size = *size,
          .time = *time,
          .failed_validation = cell("Validation").starts_with("Fail") ||
                               number_in_word(cell("defects")).value_or(PrintedNumber{}).value > 0};
}

void read_mpi_rows(std::span<const LogLine> lines, const LineReader& reader, LogTable& table) {
  const bool has_decimals = std::ranges::any_of(lines, [&table](const LogLine& line) {
    const Words words = split_words(line.text);
    const LogRow row = opens_mpi_row(words) ? mpi_row(words, line, table) : LogRow{.fault = Fault::broken};
    return row.fault == Fault::sound && row.time.has_decimals();
  });
  for (const LogLine& line : lines) {
    const Words words = split_words(line.text);
    if (says_skipped(words)) {
      table.rows.push_back({.fault = Fault::skipped});
    } else if (opens_mpi_row(words)) {
      // Among rows whose times have decimals, two whole numbers and then words are other output.
      const LogRow row = mpi_row(words, line, table);
      const bool is_stray = has_decimals && !row.time.has_decimals() &&
                            !std::ranges::all_of(words, [](auto word) { return number_in_word(word).has_value(); });
      table.rows.push_back(is_stray ? LogRow{.fault = Fault::broken} : row);
    } else if (ends_like_mpi_row(words)) {
      table.rows.push_back({.fault = Fault::overrun});
    } else {
      continue;
    }
    table.rows.back().place = reader.place(line.number);
  }
}

}  // namespace

bool may_be_of_a_row(const Words& words) {
  return !words.empty() &&
         (opens_mpi_row(words) || ends_like_mpi_row(words) || says_skipped(words) ||
          first_place(words, opens_nccl_row) < words.size() || first_place(words, resumes_nccl_row) < words.size());
}

void read_rows(std::span<const LogLine> lines, const LineReader& reader, LogTable& table) {
  (table.tool == Tool::nccl_tests ? read_nccl_rows : read_mpi_rows)(lines, reader, table);
}

}  // namespace fabricheck
