// Runs one job without knowing the network. An interpreter takes each rank through its operations, and hands it to a
// pacer for each collective. The replay sees only slots: the pacers' come first, and then one for each queue of sends.
//
// If the job is one collective and no rank is late, the interpreter follows each group as one rank, which saves memory.
#pragma once

#include "sim/execute/interpreter.hpp"
#include "sim/execute/pacer.hpp"
#include "sim/network/flow/isolated.hpp"

namespace fabricheck {

class Runner {
  std::shared_ptr<const Program> program_;  // the interpreter's

 public:
  struct Options {
    Pacing pacing = Pacing::rendezvous;
    bool skip_repeats = false;  // of what is paced in lockstep
    bool loops = false;         // start again at the end, for ever
    IsolatedCollectives isolated{};
    std::function<void(const Computation&)> on_computation{};
  };

  // One group's collectives of one algorithm.
  struct Paced {
    Pacer pacer;
    std::uint32_t first_slot, first_sleeper;
    std::vector<ActivityId> activities;  // by the schedule's rank, or by group where that is followed as one
    bool is_due = false;
  };

  Runner(const Job& job, Options options);

  // Lets everything move that can at `now`. The slots whose transfers may then start are added to `ready`.
  void advance(double now, std::vector<std::uint32_t>& ready);

  // The pacer that has this slot, or null if a queue has it.
  [[nodiscard]] Paced* paced_at(std::uint32_t slot) {
    if (slot >= first_queue_) return nullptr;
    return paced_of_slot_.empty() ? paced_.data() : &paced_[paced_of_slot_[slot]];
  }
  [[nodiscard]] QueueId queue_at(std::uint32_t slot) const { return slot - first_queue_; }

  void end(std::uint32_t slot) {
    Paced* const paced = paced_at(slot);
    if (paced == nullptr) return interpreter.end_send(queue_at(slot));
    paced->pacer.end(slot - paced->first_slot);
    make_due(*paced);
  }

  // When something can next move without any transfer ending first.
  [[nodiscard]] double next_time(double now) const {
    return due_.empty() ? std::min(sleepers_.next_time(), interpreter.next_time(now)) : now;
  }

  [[nodiscard]] std::uint32_t slot_count() const { return first_queue_ + interpreter.queue_count(); }
  [[nodiscard]] double progress() const {
    return job.is_lone_collective ? paced_[0].pacer.progress() : interpreter.progress();
  }

  // How many steps the one under way stands for, and the time that the steps skipped so far would have taken.
  [[nodiscard]] std::uint32_t weight() const { return in_lockstep_ == nullptr ? 1 : in_lockstep_->weight(); }
  [[nodiscard]] double skipped_time() const;

  // With how often each has run.
  [[nodiscard]] const IsolatedCollectives& isolated() const { return options_.isolated; }

  const Job& job;
  Interpreter interpreter;
  std::uint32_t first_slot = 0;  // of its slots in the replay

 private:
  void add_pacers();
  void enter(const Entrant& entrant, double now);
  void admit(std::uint32_t number, std::uint32_t position, ActivityId activity, double now, const Clocks& clocks);
  void leave(Paced& paced, std::uint32_t rank, double now);
  void make_due(Paced& paced) {
    if (!std::exchange(paced.is_due, true)) due_.push_back(&paced);
  }

  struct Departure {
    Clocks clocks;
    std::uint32_t ranks = 0;
  };

  Options options_;
  std::uint32_t ranks_as_one_ = job.program->ranks() / program_->ranks();
  std::vector<Departure> departures_;  // by group, if each is followed as one rank
  TimeQueue sleepers_;
  std::vector<Paced> paced_;
  std::vector<std::uint32_t> paced_of_slot_;        // empty if there is one
  std::vector<std::uint32_t> paced_of_collective_;  // `none` for an isolated one
  std::vector<std::uint32_t> first_collectives_;    // by group
  std::uint32_t first_queue_ = 0;
  std::vector<Paced*> due_;
  const Pacer* in_lockstep_ = nullptr;  // the last to be entered
  std::vector<Leaving> leavings_;
};

}  // namespace fabricheck
