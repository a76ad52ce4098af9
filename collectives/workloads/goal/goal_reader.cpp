#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>
#include <unordered_map>

#include "collectives/workloads/goal/goal.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t max_goal_bytes = std::size_t{1} << 30U;

// The words of one line after another, without the comments. A colon or a brace is a word of its own.
class GoalWords {
 public:
  explicit GoalWords(LineReader& reader) : reader_(reader) {}

  // Moves to the next word, on whatever line. False at the end of the file.
  bool has_more() {
    for (std::string_view line; at_ == words_.size();) {
      if (!reader_.next(line)) return false;
      split_line(line);
    }
    return true;
  }

  // These keep to the line, and give an empty word after its end.
  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
    return at_ + ahead < words_.size() ? words_[at_ + ahead] : std::string_view();
  }
  std::string_view take() { return at_ < words_.size() ? words_[at_++] : std::string_view(); }
  bool take(std::string_view word) { return peek() == word && !take().empty(); }

  [[nodiscard]] bool is_in_comment() const { return is_in_comment_; }

 private:
  void split_line(std::string_view line) {
    const auto is_mark = [](char c) { return c == ':' || c == '{' || c == '}'; };
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    words_.clear();
    at_ = 0;
    while (!line.empty()) {
      std::size_t length = 1;
      if (is_in_comment_ ? line.starts_with("*/") : line.starts_with("/*")) {
        is_in_comment_ = !is_in_comment_;
        length = 2;
      } else if (!is_in_comment_ && !is_blank(line[0])) {
        if (line.starts_with("//")) return;
        const auto goes_on = [&](char c) { return !is_mark(line[0]) && !is_mark(c) && !is_blank(c) && c != '/'; };
        while (length < line.size() && goes_on(line[length])) ++length;
        words_.push_back(line.substr(0, length));
      }
      line.remove_prefix(length);
    }
  }

  LineReader& reader_;
  std::vector<std::string_view> words_;
  std::size_t at_ = 0;
  bool is_in_comment_ = false;
};

class GoalReader {
 public:
  explicit GoalReader(LineReader& reader) : reader_(reader), words_(reader) {
    reader.limit_to(max_goal_bytes);
    place_of_ = [name = reader.name()](std::uint32_t line) { return fmt::format("{}:{}", name, line); };
  }

  Program read(std::vector<std::string>& notes) {
    if (!words_.has_more() || !words_.take("num_ranks")) throw failure("a GOAL file begins with num_ranks");
    const Count ranks = whole(words_.take(), "the number of ranks", max_program_ranks);
    if (ranks == 0) throw failure("a program needs at least one rank");
    lists_.resize(ranks);
    while (words_.has_more()) read_rank();
    if (words_.is_in_comment()) throw failure("the file ends inside a comment");
    if (const auto idle = std::ranges::count(lists_, nullptr); idle > 0) {
      if (last_rank_ != ranks - 1) {
        throw failure(fmt::format("the file ends without a block for rank {}; is it cut short?",
                                  std::ranges::find(lists_, nullptr) - lists_.begin()));
      }
      notes.push_back(fmt::format("{} has no block for {}, which will do nothing", reader_.name(),
                                  counted(static_cast<Count>(idle), "rank")));
    }

    const auto nothing =
        std::make_shared<const OperationList>(std::vector<Operation>(), std::vector<Dependency>(), place_of_);
    Program program;
    program.is_buffered = true;
    program.names_ports = has_several_nics_;
    for (const auto& list : lists_) program.add_rank(list ? list : nothing);
    return program;
  }

 private:
  // A label may be used before the line that it stands on.
  struct Label {
    std::uint32_t operation = none, first_line = 0;
  };
  struct Block {
    Count rank = 0;
    std::vector<Operation> operations;
    std::vector<Dependency> dependencies;  // between labels, until the block ends
    std::unordered_map<std::string, std::uint32_t> label_numbers;
    std::vector<Label> labels;
    std::map<Count, std::uint32_t> streams, queues;  // by cpu and by nic
  };

  [[nodiscard]] Error failure(const std::string& why) const {
    return bad_input(reader_.place(std::max<std::size_t>(1, reader_.line_number())) + ": " + why);
  }

  [[nodiscard]] Error unexpected(std::string_view word, std::string_view wanted) const {
    return failure(word.empty() ? fmt::format("the line ends before {}", wanted)
                                : fmt::format("{} stands where {} should", in_quotes(word), wanted));
  }

  [[nodiscard]] Count whole(std::string_view word, std::string_view what, Count most = UINT64_MAX) const {
    if (word.empty() || !std::ranges::all_of(word, is_digit)) throw unexpected(word, what);
    Count value = 0;
    if (std::from_chars(word.data(), word.data() + word.size(), value).ec != std::errc() || value > most)
      throw failure(fmt::format("{} is too large for {}; the most is {}", in_quotes(word), what, format_count(most)));
    return value;
  }

  Count take_rank() { return whole(words_.take(), "a rank", lists_.size() - 1); }

  void read_rank() {
    if (!words_.take("rank")) throw unexpected(words_.peek(), "'rank'");
    Block block{last_rank_ = take_rank()};
    if (lists_[block.rank]) throw failure(fmt::format("rank {} has a block already", block.rank));
    if (!words_.has_more() || !words_.take("{")) throw unexpected(words_.peek(), "'{'");
    while (true) {
      if (!words_.has_more())
        throw failure(fmt::format("the file ends inside the block of rank {}; is it cut short?", block.rank));
      if (words_.take("}")) break;
      const bool is_dependency = words_.peek(1) == "requires" || words_.peek(1) == "irequires";
      is_dependency ? read_dependency(block) : read_operation(block);
      require_within_limits(operations_, dependencies_, [this] { return reader_.place(); });
    }
    const auto is_unknown = [](const Label& label) { return label.operation == none; };
    if (const auto label = std::ranges::find_if(block.labels, is_unknown); label != block.labels.end()) {
      const auto name = std::ranges::find_if(
          block.label_numbers, [&](const auto& named) { return named.second == label - block.labels.begin(); });
      throw bad_input(fmt::format("{}: rank {} has no operation with the label {}", reader_.place(label->first_line),
                                  block.rank, in_quotes(name->first)));
    }
    for (Dependency& each : block.dependencies)
      each = {block.labels[each.waiter].operation, block.labels[each.on].operation, each.on_start};
    block.label_numbers = {};
    const auto list = std::make_shared<OperationList>(std::move(block.operations), block.dependencies, place_of_);
    list->nics.resize(block.queues.size());
    for (const auto& [nic, queue] : block.queues) list->nics[queue] = nic;
    lists_[block.rank] = list;
  }

  std::uint32_t take_label(Block& block) {
    if (words_.peek().empty() || words_.peek() == "}") throw unexpected(words_.peek(), "a label");
    const auto [entry, is_new] = block.label_numbers.try_emplace(std::string(words_.take()), block.labels.size());
    if (is_new) block.labels.push_back({none, narrow(reader_.line_number())});
    if (block.labels.size() > max_operations)
      require_within_limits(block.labels.size(), 0, [this] { return reader_.place(); });
    return entry->second;
  }

  void read_dependency(Block& block) {
    const std::uint32_t waiter = take_label(block);
    const bool on_start = words_.take() == "irequires";
    block.dependencies.push_back({waiter, take_label(block), on_start});
    ++dependencies_;
  }

  void read_operation(Block& block) {
    if (words_.peek(1) == ":") {
      const std::string_view name = words_.peek();
      std::uint32_t& labelled = block.labels[take_label(block)].operation;
      if (labelled != none) throw failure(fmt::format("rank {} has the label {} twice", block.rank, in_quotes(name)));
      labelled = narrow(block.operations.size());
      words_.take();
    }
    const std::string_view verb = words_.take();
    if (verb != "calc" && verb != "send" && verb != "recv") throw unexpected(verb, "send, recv, calc or a dependency");
    block.operations.push_back(verb == "calc" ? read_computation(block) : read_message(block, verb == "send"));
    block.operations.back().origin = narrow(reader_.line_number());
    ++operations_;
  }

  Operation read_computation(Block& block) {
    const double seconds = real(whole(words_.take(), "a whole number of nanoseconds", max_bytes)) / 1e9;
    return Operation::compute(seconds, static_cast<std::uint16_t>(number_in(block.streams, read_options().cpu)));
  }

  Operation read_message(Block& block, bool is_send) {
    std::string_view size = words_.take();
    if (size.size() > 1 && size.ends_with('b') && is_digit(size[size.size() - 2])) {
      size.remove_suffix(1);
    } else if (!words_.take("b")) {
      throw unexpected(size, "a size such as 8b");
    }
    const double bytes = real(whole(size, "a size in bytes", max_bytes));
    if (!words_.take(is_send ? "to" : "from")) throw unexpected(words_.peek(), is_send ? "'to'" : "'from'");
    refuse_wildcard();
    const std::int32_t peer = relative_peer(block.rank, take_rank());
    const Options options = read_options();
    if (!first_nic_) first_nic_ = options.nic;
    has_several_nics_ |= first_nic_ != options.nic;
    return Operation::message(is_send ? Operation::Kind::send : Operation::Kind::receive, peer, options.tag, bytes,
                              is_send ? number_in(block.queues, options.nic) : 0);
  }

  void refuse_wildcard() const {
    if (words_.peek() == "-1")
      throw failure("-1 is a wildcard, whose partner would depend on the timing; name the rank and the tag");
  }

  struct Options {
    Count tag, cpu, nic;
  };

  Options read_options() {
    std::optional<Count> tag, cpu, nic;
    while (words_.peek() == "tag" || words_.peek() == "cpu" || words_.peek() == "nic") {
      const std::string_view name = words_.take();
      std::optional<Count>& option = name == "tag" ? tag : (name == "cpu" ? cpu : nic);
      if (option) throw failure(fmt::format("{} is given twice", name));
      if (name == "tag") refuse_wildcard();
      option = whole(words_.take(), "a whole number");
    }
    return {tag.value_or(0), cpu.value_or(0), nic.value_or(0)};
  }

  std::uint32_t number_in(std::map<Count, std::uint32_t>& numbers, Count name) const {
    const std::uint32_t number = numbers.try_emplace(name, numbers.size()).first->second;
    if (number == Operation::no_stream) throw failure("a rank is past the limit of 65,535 CPUs or NICs");
    return number;
  }

  LineReader& reader_;
  GoalWords words_;
  OperationList::PlaceOf place_of_;
  std::vector<std::shared_ptr<const OperationList>> lists_;
  std::optional<Count> first_nic_;
  bool has_several_nics_ = false;
  Count last_rank_ = none, operations_ = 0, dependencies_ = 0;
};

}  // namespace

Program read_goal(LineReader& reader, std::vector<std::string>& notes) { return GoalReader(reader).read(notes); }

}  // namespace fabricheck
