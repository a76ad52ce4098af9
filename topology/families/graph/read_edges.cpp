// Edge lists, and the choice among the formats.
#include "common/cells.hpp"
#include "common/text.hpp"
#include "topology/families/graph/graph_file.hpp"

namespace fabricheck {
namespace {

bool is_whole_number(const std::string& word) { return std::ranges::all_of(word, is_digit); }

void add_edge(GraphFile& file, std::vector<std::string> words, std::size_t line) {
  if (words.back() == "{}") words.pop_back();  // NetworkX writes that for an edge without attributes
  if (words.size() > 2 && words[2].starts_with('{'))
    throw bad_input("an edge list has no place for attributes; write it with data=False, or as GraphML");
  join_units(words, 2);
  if (words.size() < 2 || words.size() > 4)
    throw bad_input("an edge has two names, and then perhaps a speed and a latency, as in `a b 400Gbps 50ns`");
  GraphFile::Edge edge{{file.node(words[0], line), file.node(words[1], line)}, line};
  if (words.size() > 2) edge.speed = graph_speed(words[2]);
  if (words.size() > 3) edge.latency = latency_in_cell(words[3], "");
  file.edges.push_back(edge);
}

}  // namespace

Bandwidth graph_speed(std::string_view text) {
  if (text.empty() || !is_digit(text.back()) || infiniband_link(text).gbps) return parse_bandwidth(text);
  require_decimal_point(text);
  if (text.starts_with('-') || parse_number(text) == 0) throw bad_input("a speed must be above 0");
  if (parse_number(text) > 1e6)
    throw bad_input("a bare speed is in Gb/s, and this one is past a million; give its unit");
  return parse_bandwidth(std::string(text) + " Gbps");
}

// A link list has counts on its first line, its switches on the second, and five words on the third, which no edge has.
GraphFile read_graph_file(LineReader& reader) {
  reader.limit_to(std::size_t{256} << 20U);
  std::string_view first;
  while (reader.next(first) && trim(first).empty()) continue;
  if (trim(first).empty()) throw bad_input(reader.name() + ": this file is empty");
  reader.unread();
  if (trim(first).starts_with('<')) return read_graphml(reader);

  GraphFile file{reader.name()};
  std::array<std::vector<std::string>, 2> head;
  std::array<std::size_t, 2> lines{};
  for (const std::size_t i : {0U, 1U}) {
    if (next_words(reader, head.at(i))) lines.at(i) = reader.line_number();
  }
  std::vector<std::string> words;
  bool has_more = next_words(reader, words);
  if (has_more) join_units(words, 2);
  const auto is_title = [](const std::string& word, std::initializer_list<const char*> titles) {
    return std::ranges::count(titles, lower(word)) > 0;
  };
  if (head[0].size() > 1 && is_title(head[0][0], {"source", "src", "from"}) &&
      is_title(head[0][1], {"target", "dst", "to", "destination"}))
    lines[0] = 0;  // it is a header
  if (has_more && words.size() == 5 && is_whole_number(head[0][0]) && std::ranges::all_of(head[1], is_whole_number))
    return read_link_list(head, words, reader);
  const auto add = [&](const std::vector<std::string>& edge, std::size_t line) {
    at_place([&] { return reader.place(line); }, [&] { add_edge(file, edge, line); });
  };
  for (const std::size_t i : {0U, 1U}) {
    if (lines.at(i) > 0) add(head.at(i), lines.at(i));
  }
  for (; has_more; has_more = next_words(reader, words)) add(words, reader.line_number());
  return file;
}

}  // namespace fabricheck
