// The titles and rows of a cable list: our own `cables` export, UFM's topology sheet or a site's own, also as a
// spreadsheet saves it, with any order of columns, semicolons or tabs, and empty rows.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/text.hpp"
#include "topology/families/imported/cable_rows.hpp"
#include "topology/families/imported/cells.hpp"
#include "topology/families/imported/names.hpp"
#include "topology/family.hpp"

namespace fabricheck {
namespace {

enum class CableColumn : std::uint8_t {
  from,
  from_port,
  to,
  to_port,
  tier,
  medium,
  speed,
  server,
  state,
  link_type,
  width,
  latency
};
constexpr std::array<std::string_view, 12> column_names{"from",  "from_port", "to",         "to_port",
                                                        "tier",  "medium",    "speed_gbps", "server",
                                                        "state", "link_type", "width",      "latency"};
constexpr std::size_t required_columns = 4;

// What other tools and sites call the required columns, as `letters_of` gives it.
constexpr std::array<std::string_view, required_columns> other_titles{
    "fromdevice startdevice fieldsstartdevice source sourcedevice src srcdevice devicea",
    "startport sourceport srcport porta", "todevice enddevice destination destinationdevice dst dstdevice deviceb",
    "endport destinationport dstport portb"};

struct Header {
  char separator = ',';
  std::size_t size = 0;
  std::array<std::optional<std::size_t>, column_names.size()> positions{};
  std::string speed_unit{}, latency_unit{};
  bool has_own_speed_title = false;
  std::string from_port_title{};  // its letters
};

// "From Port", "from_port" and "FromPort" are one title.
std::string letters_of(std::string_view text) {
  std::string letters = lower(text);
  std::erase_if(letters, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); });
  return letters;
}

bool is_among(std::string_view text, std::string_view words) {
  return std::ranges::count(split_words(words), letters_of(text)) > 0;
}

bool is_other_title(std::string_view title, std::size_t column) { return is_among(title, other_titles.at(column)); }

// Our title for a column that says whether a cable is up, how wide it is or how long it takes. Any other title is only
// reduced to letters.
std::string own_title(std::string_view title) {
  if (latency_unit_in(title)) return "latency";
  if (is_among(title, "status linkstate linkstatus portstate portstatus cablestate cablestatus operstate operstatus"))
    return "state";
  return is_among(title, "linkwidth activewidth linkwidthactive lanes") ? "width" : letters_of(title);
}

bool is_from_port(std::string_view title) {
  return letters_of(title) == "fromport" || is_other_title(title, index(CableColumn::from_port));
}

// The character that separates the title from_port from the others, or NUL if there is no such title.
char separator_of(std::string_view header) {
  for (const char separator : {'\t', ';', ',', '|'}) {
    const std::vector<std::string_view> titles = split(header, separator);
    if (titles.size() > 1 && std::any_of(titles.begin(), titles.end(), is_from_port)) return separator;
  }
  return '\0';
}

// A title that is a slip for a column which the file lacks would lose that column.
void report_unknown(const std::string& title, const Header& header, Inventory& inventory) {
  std::vector<std::string> lacking;
  for (const CableColumn column : {CableColumn::tier, CableColumn::medium, CableColumn::server}) {
    if (!header.positions.at(index(column))) lacking.emplace_back(column_names.at(index(column)));
  }
  const std::string near = nearest(title, lacking);
  if (!near.empty() && title.size() <= near.size() + 1 && near.size() <= title.size() + 1) {
    throw bad_input(
        fmt::format("the column {} is unknown; name it {} if it is that, and otherwise something less like it",
                    in_quotes(title), in_quotes(near)));
  }
  inventory.notes.push_back(inventory.placed(fmt::format("the column {} is unknown and is ignored{}", in_quotes(title),
                                                         suggestion(title, lacking, "that the file lacks"))));
}

Header read_header(std::vector<std::string> titles, char separator, Inventory& inventory) {
  Header header{.separator = separator};
  while (!titles.empty() && titles.back().empty()) titles.pop_back();
  header.size = titles.size();
  std::vector<std::size_t> unknown;
  const auto take = [&](std::size_t column, std::size_t position) {
    if (std::exchange(header.positions.at(column), position))
      throw bad_input(fmt::format("a `cables` file needs one column {}, not two", column_names.at(column)));
  };
  for (std::size_t i = 0; i < titles.size(); ++i) {
    const auto* const known = std::ranges::find(column_names, own_title(titles[i]), letters_of);
    if (known != column_names.end()) take(static_cast<std::size_t>(known - column_names.begin()), i);
    if (known == column_names.end() && !titles[i].empty()) unknown.push_back(i);
  }
  // Any other title counts only where the file lacks our own.
  const auto take_others = [&](std::size_t column, const auto& is_title) {
    if (header.positions.at(column)) return;
    for (const std::size_t i : unknown) {
      if (is_title(i)) take(column, i);
    }
    std::erase_if(unknown, is_title);
  };
  for (std::size_t column = 0; column < required_columns; ++column) {
    take_others(column, [&](std::size_t i) { return is_other_title(titles[i], column); });
    if (!header.positions.at(column))
      throw bad_input(fmt::format("a `cables` file needs one column {}", column_names.at(column)));
  }
  header.has_own_speed_title = header.positions.at(index(CableColumn::speed)).has_value();
  take_others(index(CableColumn::speed), [&titles](std::size_t i) { return speed_unit_in(titles[i]).has_value(); });
  header.from_port_title = letters_of(titles[header.positions.at(index(CableColumn::from_port)).value_or(0)]);

  const std::optional<std::size_t>& speeds = header.positions.at(index(CableColumn::speed));
  if (speeds) header.speed_unit = speed_unit_in(titles[*speeds]).value_or("Gbps");
  if (const auto& latencies = header.positions.at(index(CableColumn::latency)))
    header.latency_unit = latency_unit_in(titles[*latencies]).value_or("");
  if (!speeds) inventory.no_speeds = inventory.placed("the file has no column speed_gbps");
  for (const std::size_t i : unknown) {
    report_unknown(titles[i], header, inventory);
    if (speeds) continue;
    inventory.no_speeds +=
        (i == unknown[0] ? "; give that title to the one with the speeds, if it is " : " or ") + in_quotes(titles[i]);
  }
  return header;
}

template <class Value>
std::optional<Value> named(const std::string& cell, const std::vector<Value>& values) {
  if (cell.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const Value value : values) {
    if (letters_of(name_of(value)) == letters_of(cell)) return value;
    names.emplace_back(name_of(value));
  }
  throw bad_input(in_quotes(cell) + " is not one of " + join(names, ", "));
}

bool is_down(const std::string& state) {
  if (state.empty() || is_among(state, "active up linkup activelinkup connected enabled installed ok")) return false;
  if (is_among(state,
               "down linkdown disabled polling downpolling downdisabled inactive planned notconnected "
               "notconnect disconnected"))
    return true;
  throw bad_input(
      fmt::format("the state {} is unknown; write Active for a cable that carries traffic, or Down", in_quotes(state)));
}

// UFM's sheets also list empty and disabled ports, a switch's aggregation node, and cables that carry no data.
bool is_unused(const CableRow& row, const std::string& state, const std::string& link_type) {
  const auto is_no_end = [&row](const CableRow::End& end) {
    return (end.device.empty() && end.port.empty() && !row.cable.tier) || mentions(end.device, {"aggregation node"});
  };
  return std::ranges::any_of(row.ends, is_no_end) || is_among(link_type, "mgmt management console serial power") ||
         is_down(state);
}

// Nothing for a row that is no cable of the fabric.
std::optional<CableRow> read_row(const std::vector<std::string>& cells, const Header& header,
                                 const Inventory& inventory) {
  const auto cell = [&](CableColumn column) {
    const std::optional<std::size_t>& position = header.positions.at(index(column));
    return position ? cells[*position] : std::string();
  };
  CableRow row{
      {{{cell(CableColumn::from), cell(CableColumn::from_port)}, {cell(CableColumn::to), cell(CableColumn::to_port)}}},
      cell(CableColumn::server)};
  static const std::vector<Tier> tiers = kinds_of().tiers;  // so that the export of any family can be read
  static const std::vector media{Medium::copper, Medium::pluggable, Medium::aoc};
  row.cable.tier = named(cell(CableColumn::tier), tiers);
  if (is_unused(row, cell(CableColumn::state), cell(CableColumn::link_type))) return std::nullopt;
  for (const CableRow::End& end : row.ends) {
    if (end.device.empty() || end.port.empty()) throw bad_input("a cable needs a name and a port at each end");
  }
  if (const std::string latency = cell(CableColumn::latency); !latency.empty())
    row.cable.latency = latency_in_cell(latency, header.latency_unit);
  row.cable.medium = named(cell(CableColumn::medium), media);
  try {
    row.cable.speed = speed_in_cell(cell(CableColumn::speed), header.speed_unit);
    apply_width(row.cable.speed, cell(CableColumn::speed), cell(CableColumn::width), header.has_own_speed_title);
  } catch (const Error& error) {
    row.cable.speed.why_unusable = inventory.placed(error.what());
  }
  return row;
}

// False for an empty row, or for a header that is repeated. Throws if the row does not fit the header.
bool has_data(const std::vector<std::string>& cells, const Header& header) {
  const auto is_empty = [](const std::string& cell) { return cell.empty(); };
  if (std::all_of(cells.begin(), cells.end(), is_empty)) return false;
  if (cells.size() < header.size ||
      !std::all_of(cells.begin() + static_cast<std::ptrdiff_t>(header.size), cells.end(), is_empty)) {
    throw bad_input(fmt::format("this row has {} where the header has {}: it is cut short or broken",
                                counted(cells.size(), "cell"), header.size));
  }
  return letters_of(cells[header.positions.at(index(CableColumn::from_port)).value_or(0)]) != header.from_port_title;
}

// The last line of a file that was cut holds the first digits of the speed above it.
bool has_lost_digits(const CableSpeed& speed, const CableSpeed& above) {
  return speed.gbps && above.gbps && speed.gbps != above.gbps &&
         fmt::format("{}", *above.gbps).starts_with(fmt::format("{}", *speed.gbps));
}

}  // namespace

bool is_cables_header(std::string_view line) { return separator_of(line) != '\0'; }

void read_cables_csv(LineReader& reader, Inventory& inventory) {
  inventory.has_final_names = true;
  std::optional<Header> header;
  std::vector<CableRow> rows;
  Count unused = 0;
  for (std::string_view line; reader.next(line);) {
    if (trim(line) == "```") continue;  // the end of a Markdown block
    std::optional<CableRow> row;
    const bool may_be_cut = !reader.line_was_ended() && !line.empty() && (is_digit(line.back()) || line.back() == '.');
    try {
      const char separator = header ? header->separator : separator_of(line);
      const std::vector<std::string> cells = split_cells(line, separator, reader);
      if (!header) {
        header = read_header(cells, separator, inventory);
      } else if (has_data(cells, *header)) {
        row = read_row(cells, *header, inventory);
        unused += row ? 0U : 1U;
      }
    } catch (const Error& error) {
      throw inventory.error(error.what());
    }
    if (!row) continue;
    const bool ends_in_speed = header->positions.at(index(CableColumn::speed)) == header->size - 1;
    if (may_be_cut && ends_in_speed && !rows.empty() && has_lost_digits(row->cable.speed, rows.back().cable.speed))
      throw inventory.error("the file ends inside this row's last number: it is cut short");
    row->cable.line = reader.line_number();
    rows.push_back(std::move(*row));
  }
  if (unused > 0) {
    inventory.findings.push_back(
        counted(unused, "row is", "rows are") +
        " left out, for an empty or disabled port, an aggregation node or a cable without data");
  }
  add_cable_rows(rows, inventory);
}

}  // namespace fabricheck
