// The cells of a CSV file and the words of a plain list, as spreadsheets save them and people type them.
#pragma once

#include <functional>
#include <vector>

#include "common/error.hpp"
#include "common/line_reader.hpp"
#include "common/units.hpp"

namespace fabricheck {

// The cells of the row that begins with `line`. A quoted cell may go on over the reader's next lines. An error gives
// the cause, and the caller adds the place.
std::vector<std::string> split_cells(std::string_view line, char separator, LineReader& reader);

// Text that was pasted from a web page or a mail may have no-break spaces. The view holds as long as its two arguments.
std::string_view with_plain_blanks(std::string_view line, std::string& copy);

// The words of the next line that has any before a `#`. Blanks part them, and so do commas or semicolons if one follows
// the first.
bool next_words(LineReader& reader, std::vector<std::string>& words);

// From the word at `first` on, makes one word of each number and the unit after it.
void join_units(std::vector<std::string>& words, std::size_t first);

// The unit in a title such as "latency_us" or "Delay (ns)": empty if it has none, and nothing if it is not of a
// latency.
std::optional<std::string> latency_unit_in(std::string_view title);

// A time with its unit, or a bare number of the column's.
Duration latency_in_cell(std::string_view cell, const std::string& unit);

// Does the work, and puts this place before the message of any error.
template <class Work>
auto at_place(const std::function<std::string()>& place, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.status(), place() + ": " + error.what(), error.key());
  }
}

}  // namespace fabricheck
