// The proof of an MSCCL file. Each chunk holds a symbol: one rank's input chunk, or the sum of two other symbols.
#include <fmt/format.h>

#include <set>

#include "collectives/workloads/msccl/msccl_order.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr Count max_chunks_held = Count{1} << 24U, max_chunks_moved = Count{1} << 25U;

class SymbolicRun {
 public:
  explicit SymbolicRun(const MscclFile& file)
      : file_(file),
        order_(file),
        part_(file.chunks / file.ranks),
        inputs_(file.collective == Collective::all_gather ? part_ : file.chunks),
        outputs_(file.collective == Collective::reduce_scatter ? part_ : file.chunks),
        messages_(file.steps.size()) {
    Count held = 0;
    Count moved = 0;
    for (const std::uint32_t scratch : file.scratch_chunks) {
      first_chunks_.push_back(narrow(held));
      held += (file.is_in_place ? file.chunks : inputs_ + outputs_) + scratch;
    }
    for (const MscclFile::Step& step : file.steps) moved += step.chunks;
    if (held > max_chunks_held || moved > max_chunks_moved)
      throw bad_input(file.name + ": the file is past the limit of 2^24 chunks in its buffers, or 2^25 in its steps");
    chunks_.resize(held);
    first_sum_ = file.ranks * inputs_;
    for (std::uint32_t rank = 0; rank < file.ranks; ++rank) {
      for (std::uint32_t i = 0; i < inputs_; ++i)
        chunks_[first_of(rank, Buffer::input) + i].symbol = rank * inputs_ + i;
    }
  }

  void verify() {
    for (const std::uint32_t step : order_.steps()) play(step);
    last_seen_.resize(first_sum_);
    for (std::uint32_t rank = 0; rank < (file_.collective == Collective::reduce ? 1 : file_.ranks); ++rank) {
      for (std::uint32_t i = 0; i < outputs_; ++i) check_output(rank, i);
    }
  }

 private:
  using Buffer = MscclFile::Buffer;
  using Symbol = std::uint32_t;  // `none` is whatever the memory held at the start

  struct Chunk {
    Symbol symbol = none;
    std::uint32_t writer = none;
    std::uint32_t last_read = none;  // in `reads_`, since that write
  };
  struct Read {
    std::uint32_t step, earlier;
  };

  // In place, the smaller buffer is the rank's own part of the larger.
  [[nodiscard]] std::uint32_t first_of(std::uint32_t rank, Buffer buffer) const {
    const std::uint32_t first = first_chunks_[rank];
    if (!file_.is_in_place)
      return first + (buffer == Buffer::input ? 0 : inputs_) + (buffer == Buffer::scratch ? outputs_ : 0);
    if (buffer == Buffer::scratch) return first + file_.chunks;
    return first + (size_of(rank, buffer) < file_.chunks ? rank * part_ : 0);
  }

  [[nodiscard]] std::uint32_t size_of(std::uint32_t rank, Buffer buffer) const {
    return buffer == Buffer::scratch ? file_.scratch_chunks[rank] : (buffer == Buffer::input ? inputs_ : outputs_);
  }

  static std::string name_of_chunk(MscclFile::Location at, std::uint32_t i) {
    constexpr std::array<std::string_view, 3> names{"input", "output", "scratch"};
    return fmt::format("{} chunk {}", names.at(index(at.buffer)), at.offset + i);
  }

  Chunk& touch(std::uint32_t step, MscclFile::Location at, std::uint32_t i, bool writes) {
    const std::uint32_t rank = file_.blocks[file_.steps[step].block].rank;
    if (at.offset + i >= size_of(rank, at.buffer)) {
      throw bad_input(fmt::format("{}: there is no {}; the buffer has {}", file_.place(step), name_of_chunk(at, i),
                                  size_of(rank, at.buffer)));
    }
    const auto require_after = [&](std::uint32_t other, std::string_view what) {
      if (other == none || other == last_ordered_ || order_.comes_before(other, step)) {
        last_ordered_ = other;
        return;
      }
      const MscclFile::Block& block = file_.blocks[file_.steps[other].block];
      throw bad_input(fmt::format(
          "{}: this is a race: it {} {}, which block {} {} in step {}, and no dependency or message orders the two",
          file_.place(step), writes ? "writes" : "reads", name_of_chunk(at, i), block.id, what,
          other - block.first_step));
    };
    Chunk& chunk = chunks_[first_of(rank, at.buffer) + at.offset + i];
    require_after(chunk.writer, "writes");
    if (!writes) {
      reads_.push_back({step, std::exchange(chunk.last_read, narrow(reads_.size()))});
      return chunk;
    }
    for (; chunk.last_read != none; chunk.last_read = reads_[chunk.last_read].earlier)
      require_after(reads_[chunk.last_read].step, "reads");
    chunk.writer = step;
    return chunk;
  }

  Symbol sum(Symbol a, Symbol b) {
    if (a == none || b == none) return none;
    sums_.push_back({a, b});
    return first_sum_ + narrow(sums_.size() - 1);
  }

  void play(std::uint32_t number) {
    const MscclFile::Step& step = file_.steps[number];
    const MscclFile::Type& type = *step.type;
    last_ordered_ = none;
    std::vector<Symbol> data =
        type.receives ? std::move(messages_[order_.sender_of(number)]) : std::vector<Symbol>(step.chunks);
    for (std::uint32_t i = 0; i < step.chunks && type.reads_source; ++i) {
      const Symbol read = touch(number, step.source, i, false).symbol;
      data[i] = type.receives ? sum(data[i], read) : read;
    }
    for (std::uint32_t i = 0; i < step.chunks && type.stores; ++i) {
      Symbol& held = touch(number, step.destination, i, true).symbol;
      held = type.reads_destination ? sum(data[i], held) : data[i];
    }
    if (type.sends) messages_[number] = std::move(data);
  }

  // An output chunk should be the sum of this input chunk over these ranks.
  struct Expected {
    std::uint32_t first_rank, ranks, chunk;
  };

  [[nodiscard]] Expected expected_at(std::uint32_t rank, std::uint32_t i) const {
    switch (file_.collective) {
      case Collective::all_gather:
        return {i / part_, 1, i % part_};
      case Collective::reduce_scatter:
        return {0, file_.ranks, rank * part_ + i};
      case Collective::all_to_all:
        return {i / part_, 1, rank * part_ + i % part_};
      case Collective::broadcast:
        return {0, 1, i};
      default:
        return {0, file_.ranks, i};
    }
  }

  // Empty if it is as expected.
  std::string flaw_in(Symbol whole, const Expected& expected) {
    if (whole == none) return "holds data that nothing wrote";
    ++looks_;
    for (std::vector<Symbol> open{whole}; !open.empty();) {
      order_.spend(1);
      const Symbol symbol = open.back();
      open.pop_back();
      if (symbol >= first_sum_) {
        open.insert(open.end(), sums_[symbol - first_sum_].begin(), sums_[symbol - first_sum_].end());
        continue;
      }
      const std::uint32_t rank = symbol / inputs_;
      if (symbol % inputs_ != expected.chunk || rank - expected.first_rank >= expected.ranks)
        return fmt::format("has input chunk {} of rank {}, which does not belong there", symbol % inputs_, rank);
      if (std::exchange(last_seen_[symbol], looks_) == looks_)
        return fmt::format("has the contribution of rank {} twice", rank);
    }
    for (std::uint32_t rank = expected.first_rank; rank < expected.first_rank + expected.ranks; ++rank) {
      if (last_seen_[rank * inputs_ + expected.chunk] != looks_)
        return fmt::format("lacks the contribution of rank {}", rank);
    }
    return {};
  }

  void check_output(std::uint32_t rank, std::uint32_t i) {
    const Chunk& chunk = chunks_[first_of(rank, Buffer::output) + i];
    const Expected expected = expected_at(rank, i);
    if (expected.ranks > 1 && !proved_sums_.emplace(chunk.symbol, expected.chunk).second) return;
    const std::string flaw = flaw_in(chunk.symbol, expected);
    if (flaw.empty()) return;
    throw bad_input(chunk.writer == none
                        ? fmt::format("{}: rank {}: this is no {}: no step writes output chunk {}, so it {}",
                                      file_.name, rank, name_of(file_.collective), i, flaw)
                        : fmt::format("{}: this is no {}: the step is the last to write output chunk {}, which then {}",
                                      file_.place(chunk.writer), name_of(file_.collective), i, flaw));
  }

  const MscclFile& file_;
  MscclOrder order_;
  std::uint32_t part_, inputs_, outputs_;    // in chunks
  std::vector<std::uint32_t> first_chunks_;  // by rank
  std::vector<Chunk> chunks_;
  std::vector<Read> reads_;
  std::uint32_t last_ordered_ = none;          // a step that is known to come before the one being played
  std::vector<std::vector<Symbol>> messages_;  // by sending step
  Symbol first_sum_ = 0;
  std::vector<std::array<Symbol, 2>> sums_;
  std::vector<std::uint32_t> last_seen_;  // by input chunk
  std::uint32_t looks_ = 0;
  std::set<std::pair<Symbol, std::uint32_t>> proved_sums_;
};

}  // namespace

void verify_msccl(const MscclFile& file) { SymbolicRun(file).verify(); }

}  // namespace fabricheck
