#include "collectives/workloads/msccl/msccl_order.hpp"

#include <fmt/format.h>

#include <map>

#include "common/text.hpp"

namespace fabricheck {

MscclOrder::MscclOrder(const MscclFile& file)
    : file_(file),
      senders_(file.steps.size(), none),
      turns_(file.steps.size(), none),
      last_searches_(file.steps.size()) {
  pair_messages();
  sort_steps();
}

void MscclOrder::pair_messages() {
  struct Connection {
    std::vector<std::uint32_t> sends, receives;
  };
  std::map<std::array<std::uint32_t, 3>, Connection> connections;  // by sender, receiver and channel
  const auto add = [this](std::vector<std::uint32_t>& steps, std::uint32_t step) {
    if (!steps.empty() && file_.steps[steps[0]].block != file_.steps[step].block) {
      throw bad_input(fmt::format("{}: block {} has the same peer on the same channel, so their messages race",
                                  file_.place(step), file_.blocks[file_.steps[steps[0]].block].id));
    }
    steps.push_back(step);
  };
  for (std::uint32_t step = 0; step < file_.steps.size(); ++step) {
    const MscclFile::Block& block = file_.blocks[file_.steps[step].block];
    if (file_.steps[step].type->sends) add(connections[{block.rank, block.sends_to, block.channel}].sends, step);
    if (file_.steps[step].type->receives)
      add(connections[{block.receives_from, block.rank, block.channel}].receives, step);
  }
  for (const auto& [ends, connection] : connections) {
    const auto& [sends, receives] = connection;
    if (sends.size() != receives.size()) {
      throw bad_input(
          fmt::format("{}: this message has no partner: on channel {}, rank {} sends {} to rank {}, which receives {}",
                      file_.place(sends.size() > receives.size() ? sends[receives.size()] : receives[sends.size()]),
                      ends[2], ends[0], counted(sends.size(), "message"), ends[1], receives.size()));
    }
    for (std::size_t i = 0; i < sends.size(); ++i) {
      senders_[receives[i]] = sends[i];
      if (file_.steps[sends[i]].chunks == file_.steps[receives[i]].chunks) continue;
      throw bad_input(fmt::format("{}: the sizes differ: it receives {}, but its partner sends {} ({})",
                                  file_.place(receives[i]), counted(file_.steps[receives[i]].chunks, "chunk"),
                                  file_.steps[sends[i]].chunks, file_.place(sends[i])));
    }
  }
}

std::array<std::uint32_t, 3> MscclOrder::predecessors(std::uint32_t step) const {
  const bool is_first = step == file_.blocks[file_.steps[step].block].first_step;
  return {file_.steps[step].waits_for, is_first ? none : step - 1, senders_[step]};
}

// Depth first, so `path` holds steps that each wait for the next.
void MscclOrder::sort_steps() {
  constexpr std::uint32_t on_path = none - 1;
  std::vector<std::uint32_t> path;
  for (std::uint32_t start = 0; start < file_.steps.size(); ++start) {
    if (turns_[start] == none) path.push_back(start);
    while (!path.empty()) {
      turns_[path.back()] = on_path;
      const std::array<std::uint32_t, 3> before = predecessors(path.back());
      const auto* open =
          std::ranges::find_if(before, [&](std::uint32_t step) { return step != none && turns_[step] >= on_path; });
      if (open == before.end()) {
        turns_[path.back()] = narrow(order_.size());
        order_.push_back(path.back());
        path.pop_back();
      } else if (turns_[*open] == none) {
        path.push_back(*open);
      } else {
        const auto length = static_cast<Count>(path.end() - std::ranges::find(path, *open));
        throw bad_input(fmt::format(
            "{}: this is a deadlock: the step is in a cycle of {} that wait for one another, and waits for {}",
            file_.place(path.back()), counted(length, "step"), file_.place(*open)));
      }
    }
  }
}

// A search backwards from the second, among the steps whose turn is after the first's.
bool MscclOrder::comes_before(std::uint32_t first, std::uint32_t second) {
  ++searches_;
  frontier_ = {second};
  for (std::size_t i = 0; i < frontier_.size(); ++i) {
    spend(1);
    if (file_.steps[frontier_[i]].block == file_.steps[first].block) return true;
    for (const std::uint32_t step : predecessors(frontier_[i])) {
      if (step != none && turns_[step] >= turns_[first] && std::exchange(last_searches_[step], searches_) != searches_)
        frontier_.push_back(step);
    }
  }
  return false;
}

void MscclOrder::spend(Count work) {
  if ((work_ += work) > Count{1} << 29U)
    throw bad_input(file_.name + ": the proof is past the limit of 2^29 visits to steps and chunks");
}

}  // namespace fabricheck
