// The order that blocks, dependencies and messages put on the steps of an MSCCL file.
#pragma once

#include "collectives/workloads/msccl/msccl.hpp"

namespace fabricheck {

class MscclOrder {
 public:
  // Throws if a message has no partner, or if some steps wait for one another.
  explicit MscclOrder(const MscclFile& file);

  // One order in which the steps can run.
  [[nodiscard]] const std::vector<std::uint32_t>& steps() const { return order_; }

  // Of a step that receives.
  [[nodiscard]] std::uint32_t sender_of(std::uint32_t step) const { return senders_[step]; }

  // Whether the first has ended before the second begins, however the blocks are timed.
  bool comes_before(std::uint32_t first, std::uint32_t second);

  // The proof's work is limited, so that no file can make it hang.
  void spend(Count work);

 private:
  void pair_messages();
  void sort_steps();
  [[nodiscard]] std::array<std::uint32_t, 3> predecessors(std::uint32_t step) const;

  const MscclFile& file_;
  std::vector<std::uint32_t> senders_, order_, turns_;
  std::vector<Count> last_searches_;  // by step
  std::vector<std::uint32_t> frontier_;
  Count searches_ = 0, work_ = 0;
};

}  // namespace fabricheck
