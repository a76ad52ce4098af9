#include "collectives/workloads/training/step_program.hpp"

#include <fmt/format.h>

#include <map>

#include "collectives/workloads/training/passes.hpp"

namespace fabricheck {
namespace {

// One forward, one backward (1F1B), after a warm-up of forward passes. Interleaved, the micro-batches go through each
// chunk in groups of as many as there are stages.
std::vector<Pass> passes_of(const TrainingLayout& layout, Count stage) {
  const Count p = layout.spec.pipeline, v = layout.spec.interleave;
  const Count each_way = layout.micro_batches * v;
  const Count warm_up = std::min(each_way, v == 1 ? p - stage - 1 : 2 * (p - stage - 1) + (v - 1) * p);
  const auto nth = [&](Count n, bool is_backward) {
    return Pass{narrow(n / (p * v) * p + n % p), narrow(is_backward ? v - 1 - n / p % v : n / p % v), is_backward};
  };
  std::vector<Pass> passes;
  for (Count n = 0; n < each_way + warm_up; ++n) {
    if (n < each_way) passes.push_back(nth(n, false));
    if (n >= warm_up) passes.push_back(nth(n - warm_up, true));
  }
  return passes;
}

// The operations of one stage. Each waits for the one before, but nothing need wait for a send.
class StageList {
 public:
  // Gives a collective its membership and its call, or nothing to leave it out.
  using Resolve = std::function<std::optional<Operation>(const Work& work)>;

  StageList(const TrainingLayout& layout, Count stage, Count stride, Resolve resolve)
      : layout_(layout), stage_(stage), stride_(stride), resolve_(std::move(resolve)) {}

  void add_passes(Count& operations) {
    const Count chunks = layout_.spec.interleave;
    std::vector<std::array<std::vector<Operation>, 2>> kinds;  // by chunk and direction: before the send, and after
    for (Count kind = 0; kind < 2 * chunks; ++kind) {
      const PassWork work = work_of_pass(layout_, stage_, kind / 2, kind % 2 == 1);
      const auto& [before, after] =
          kinds.emplace_back(std::array{resolved(work.before_send), resolved(work.after_send)});
      require_within_limits(operations += (before.size() + after.size() + 2) * layout_.micro_batches, 0, [] {
        return "the training step, which grows with the layers of a stage times the micro-batches";
      });
    }
    for (const Pass& pass : passes_of(layout_, stage_)) {
      const auto& [before, after] = kinds[2 * pass.chunk + (pass.is_backward ? 1 : 0)];
      origin_ = pass.origin(chunks);
      if (const std::optional<Operation> receive = message(pass, false)) follow(*receive);
      for (const Operation& operation : before) follow(operation);
      if (const std::optional<Operation> send = message(pass, true)) last_send_ = append(*send);
      follow_send(after);
    }
  }

  void add_closing(const std::vector<Operation>& operations) {
    origin_ = none;
    follow_send(operations);
  }

  [[nodiscard]] std::vector<Operation> resolved(const std::vector<Work>& all) const {
    std::vector<Operation> operations;
    for (const Work& work : all) {
      if (work.group) {
        if (const std::optional<Operation> collective = resolve_(work)) operations.push_back(*collective);
      } else if (operations.empty() || operations.back().kind != Operation::Kind::compute) {
        operations.push_back(Operation::compute(work.seconds));
      } else {
        operations.back() = Operation::compute(operations.back().seconds() + work.seconds);
      }
    }
    return operations;
  }

  std::shared_ptr<const OperationList> finish() && {
    const auto place_of = [chunks = layout_.spec.interleave](std::uint32_t origin) -> std::string {
      if (origin == none) return "the end of the step";
      const Pass pass = Pass::from_origin(origin, chunks);
      return fmt::format("{} {}{}", pass.is_backward ? "backward" : "forward", pass.micro_batch,
                         chunks > 1 ? fmt::format(", chunk {}", pass.chunk) : "");
    };
    return std::make_shared<const OperationList>(std::move(operations_), dependencies_, place_of);
  }

 private:
  // The chunks of all the stages make one line. A message's tag is its direction and its place in that line.
  [[nodiscard]] std::optional<Operation> message(const Pass& pass, bool is_send) const {
    const Count stages = layout_.spec.pipeline;
    const Count own = pass.chunk * stages + stage_;
    const Count other = is_send != pass.is_backward ? own + 1 : own - 1;
    if (other >= stages * layout_.spec.interleave) return std::nullopt;
    const std::uint32_t direction = pass.is_backward ? 1 : 0;
    return Operation::message(is_send ? Operation::Kind::send : Operation::Kind::receive,
                              relative_peer(stage_ * stride_, other % stages * stride_),
                              2 * (is_send ? other : own) + direction, real(layout_.hop), direction);
  }

  std::uint32_t append(Operation operation) {
    operation.origin = origin_;
    if (last_ != none) dependencies_.push_back({narrow(operations_.size()), last_});
    operations_.push_back(operation);
    return narrow(operations_.size() - 1);
  }

  void follow(const Operation& operation) { last_ = append(operation); }

  void follow_send(const std::vector<Operation>& operations) {
    if (!operations.empty() && last_send_ != none)
      dependencies_.push_back({narrow(operations_.size()), std::exchange(last_send_, none)});
    for (const Operation& operation : operations) follow(operation);
  }

  const TrainingLayout& layout_;
  Count stage_, stride_;
  Resolve resolve_;
  std::vector<Operation> operations_;
  std::vector<Dependency> dependencies_;
  std::uint32_t origin_ = 0, last_ = none, last_send_ = none;
};

// A rank has a membership for each kind of group, and then one for each collective at a barrier.
class StepBuilder {
 public:
  StepBuilder(const TrainingLayout& layout, const AlgorithmsByCollective& algorithms)
      : layout_(layout), algorithms_(algorithms), memberships_(layout.ranks) {
    for (const GroupKind group : group_kinds) {
      if (layout.size_of(group) == 1) continue;
      for (std::vector<Rank>& members : layout.groups_of(group)) add_group(std::move(members), index(group));
    }
  }

  Program build(bool has_barrier) && {
    const std::vector<Operation> at_barrier = has_barrier ? closing_at_barrier() : std::vector<Operation>();
    std::vector<std::shared_ptr<const OperationList>> lists;
    Count operations = 0;
    for (Count stage = 0; stage < layout_.spec.pipeline; ++stage) {
      StageList list(layout_, stage, layout_.stride(ParallelAxis::pipeline),
                     [this](const Work& work) { return operation_of(work); });
      list.add_passes(operations);
      list.add_closing(has_barrier ? at_barrier : list.resolved(closing_work(layout_, stage)));
      lists.push_back(std::move(list).finish());
    }
    for (Count rank = 0; rank < layout_.ranks; ++rank)
      program_.add_rank(lists[layout_.stage_of(rank)], memberships_[rank]);
    return std::move(program_);
  }

 private:
  void add_group(std::vector<Rank> members, std::size_t membership) {
    for (std::uint32_t position = 0; position < members.size(); ++position)
      memberships_[index(members[position])].at(membership) = {narrow(program_.groups.size()), position};
    program_.groups.push_back(std::move(members));
  }

  Operation operation_of(const Work& work) {
    const GroupKind group = work.group.value_or(GroupKind());
    const auto [call, is_new] = calls_.try_emplace({group, work.collective, work.size}, program_.calls.size());
    if (is_new) program_.calls.push_back({algorithms_.at(index(work.collective)), work.size, axis_of(group)});
    return Operation::collective(index(group), call->second);
  }

  std::vector<Operation> closing_at_barrier() {
    std::vector<Operation> operations;
    const std::vector<Work> of_first_stage = closing_work(layout_, 0);
    for (const Work& work : of_first_stage) {
      const GroupKind group = work.group.value_or(GroupKind());
      Call call{algorithms_.at(index(work.collective)), work.size, axis_of(group)};
      std::vector<Rank> everyone;
      for (const std::vector<Rank>& members : layout_.groups_of(group)) {
        call.sizes_of_parts.push_back(
            closing_work(layout_, layout_.stage_of(index(members[0])))[operations.size()].size);
        everyone.insert(everyone.end(), members.begin(), members.end());
      }
      add_group(std::move(everyone), group_kinds.size() + operations.size());
      operations.push_back(Operation::collective(group_kinds.size() + operations.size(), program_.calls.size()));
      program_.calls.push_back(std::move(call));
    }
    return operations;
  }

  static constexpr std::size_t most_closing = 4;

  const TrainingLayout& layout_;
  const AlgorithmsByCollective& algorithms_;
  Program program_;
  std::vector<std::array<Membership, group_kinds.size() + most_closing>> memberships_;  // by rank
  std::map<std::tuple<GroupKind, Collective, Bytes>, std::size_t> calls_;
};

}  // namespace

Program step_program(const TrainingLayout& layout, const AlgorithmsByCollective& algorithms, bool has_barrier) {
  return StepBuilder(layout, algorithms).build(has_barrier);
}

Program lone_pipeline(const TrainingLayout& layout) {
  Program program;
  Count operations = 0;
  for (Count stage = 0; stage < layout.spec.pipeline; ++stage) {
    StageList list(layout, stage, 1, [](const Work&) { return std::nullopt; });
    list.add_passes(operations);
    program.add_rank(std::move(list).finish());
  }
  return program;
}

}  // namespace fabricheck
