// The operations that are under way, and the mailboxes in which sends and receives wait for each other. Memory follows
// what is under way, and not the length of the program.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "collectives/program/program.hpp"
#include "sim/execute/reference_times.hpp"

namespace fabricheck {

using ActivityId = std::uint32_t;

// An operation of one rank, from when it is ready until it has ended. A send's lasts until its message is received.
struct Activity {
  ReferenceTimes reference;
  double since = 0;  // when it began
  std::uint32_t rank = none;
  std::uint32_t operation : 29 = 0;
  bool has_begun : 1 = false, is_matched : 1 = false, has_arrived : 1 = false;
  ActivityId next = none;  // in its mailbox; once a send is matched, its receive
  ActivityId next_in_queue = none;
};

class Activities {
 public:
  ActivityId add(std::uint32_t rank, std::uint32_t operation, const ReferenceTimes& reference) {
    if (free_ == none && size_ % block_size == 0) blocks_.push_back(std::make_unique<Block>());
    const ActivityId id = free_ == none ? size_++ : std::exchange(free_, (*this)[free_].next);
    (*this)[id] = {reference, 0, rank, operation % (1U << 29U)};
    ++count_;
    return id;
  }

  void remove(ActivityId id) {
    (*this)[id].rank = none;
    (*this)[id].next = std::exchange(free_, id);
    --count_;
  }

  Activity& operator[](ActivityId id) { return (*blocks_[id / block_size])[id % block_size]; }
  const Activity& operator[](ActivityId id) const { return (*blocks_[id / block_size])[id % block_size]; }
  [[nodiscard]] bool empty() const { return count_ == 0; }

  [[nodiscard]] std::vector<ActivityId> under_way() const;

 private:
  // An activity stays in place while others are added. A deque would do that too, but is slow to index.
  static constexpr std::uint32_t block_size = 256;
  using Block = std::array<Activity, block_size>;

  std::vector<std::unique_ptr<Block>> blocks_;
  ActivityId size_ = 0;
  ActivityId free_ = none;
  Count count_ = 0;
};

// A mailbox is a sender, a receiver and a key. It holds either sends or receives, in the order in which they began.
class Mailboxes {
 public:
  Mailboxes(const Program& program, Activities& activities) : program_(program), activities_(activities) {}

  // Takes out the oldest partner of this send or receive. If there is none, it stays to wait, and the result is `none`.
  ActivityId match(ActivityId id);

 private:
  struct Address {
    std::uint32_t from, to;
    std::uint64_t key;
    bool operator==(const Address&) const = default;
  };

  // A hash table with linear probing. Each entry names the newest of a circular list, which leads to the oldest.
  struct Entry {
    std::uint32_t hash = 0;
    ActivityId newest = none;
  };

  [[nodiscard]] const Operation& operation_of(ActivityId id) const {
    return program_.list(activities_[id].rank)[activities_[id].operation];
  }
  [[nodiscard]] Address address_of(ActivityId id) const;
  [[nodiscard]] std::size_t wrapped(std::size_t at) const { return at & (entries_.size() - 1); }
  void erase(std::size_t hole);
  void grow();

  const Program& program_;
  Activities& activities_;
  std::vector<Entry> entries_ = std::vector<Entry>(16);
  std::size_t used_ = 0;
};

}  // namespace fabricheck
