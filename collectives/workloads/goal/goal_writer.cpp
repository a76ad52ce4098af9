#include <fmt/format.h>

#include <cmath>

#include "collectives/workloads/goal/goal.hpp"

namespace fabricheck {
namespace {

std::string goal_statement(std::uint32_t rank, const Operation& operation, std::span<const Count> nics,
                           std::span<const Rank> numbers) {
  const auto option = [](std::string_view name, Count value) {
    return value == 0 ? "" : fmt::format(" {} {}", name, value);
  };
  if (operation.kind == Operation::Kind::compute) {
    return fmt::format("calc {:.0f}{}", operation.seconds() * 1e9,
                       option("cpu", operation.stream == Operation::no_stream ? 0 : operation.stream));
  }
  const bool is_send = operation.kind == Operation::Kind::send;
  return fmt::format("{} {:.0f}b {} {} tag {}{}", is_send ? "send" : "recv", operation.bytes(), is_send ? "to" : "from",
                     index(numbers[operation.peer_of(rank)]), operation.tag(),
                     option("nic", is_send && !nics.empty() ? nics[operation.queue()] : operation.queue()));
}

// One rank's operations, as they are added step by step.
struct StepChain {
  std::vector<Operation> operations;
  std::vector<Dependency> dependencies;
  std::vector<std::uint32_t> last_step, this_step;
  double to_reduce = 0;

  void add(const Operation& operation) {
    for (const std::uint32_t earlier : last_step) dependencies.push_back({narrow(operations.size()), earlier});
    this_step.push_back(narrow(operations.size()));
    operations.push_back(operation);
  }

  void end_step() {
    if (!this_step.empty()) last_step = std::exchange(this_step, {});
  }
};

}  // namespace

void write_goal(const Program& program, std::span<const Rank> numbers, OutputFile& file) {
  file.write(fmt::format("num_ranks {}\n", program.ranks()));
  std::vector<std::uint32_t> in_order(program.ranks());
  for (std::uint32_t rank = 0; rank < program.ranks(); ++rank) in_order[index(numbers[rank])] = rank;
  for (const std::uint32_t rank : in_order) {
    const OperationList& list = program.list(rank);
    file.write(fmt::format("\nrank {} {{\n", index(numbers[rank])));
    for (std::uint32_t number = 0; number < list.size(); ++number)
      file.write(fmt::format("l{}: {}\n", number + 1, goal_statement(rank, list[number], list.nics, numbers)));
    for (std::uint32_t number = 0; number < list.size(); ++number) {
      for (const OperationList::Successor next : list.successors(number))
        file.write(fmt::format("l{} {}requires l{}\n", next.operation + 1, next.on_start ? "i" : "", number + 1));
    }
    file.write("}\n");
  }
}

Program as_program(const Schedule& schedule, Bytes size, double gamma) {
  using enum Operation::Kind;
  const Schedule::Dimensions& dimensions = schedule.dimensions();
  std::vector<StepChain> chains(dimensions.ranks);
  Count operations = 0;
  Plan plan;
  for (std::uint32_t channel = 0; channel < dimensions.channels; ++channel) {
    for (StepChain& chain : chains) chain.last_step.clear();
    for (std::uint32_t step = 0; step < dimensions.steps; ++step) {
      const Count tag = Count{step} * dimensions.channels + channel;
      for (const Rank rank : IdRange<Rank>(0, dimensions.ranks)) {
        plan.clear();
        schedule.plan(channel, step, rank, plan);
        const std::uint32_t from = index(rank);
        // A NIC takes them in turn. In the order of their distance they do not all go to one rank first.
        std::vector<Send> sends(plan.sends().begin(), plan.sends().end());
        std::ranges::stable_sort(
            sends, {}, [&](const Send& one) { return (index(one.to) + dimensions.ranks - from) % dimensions.ranks; });
        for (const Send& each : sends) {
          const std::uint32_t to = index(each.to);
          const double bytes = real(schedule.bytes_of(each, size));
          chains[from].add(Operation::message(send, relative_peer(from, to), tag, bytes, channel));
          chains[to].add(Operation::message(receive, relative_peer(to, from), tag, bytes));
          if (each.action == Action::reduce) chains[to].to_reduce += bytes;
        }
        require_within_limits(operations += 2 * plan.sends().size(), 0, [] { return "the schedule"; });
      }
      // An empty computation between two wide steps keeps the dependencies few.
      for (StepChain& chain : chains) {
        constexpr std::size_t wide = 4;
        const bool needs_join = chain.this_step.size() > wide && step + 1 < dimensions.steps;
        const double seconds = std::exchange(chain.to_reduce, 0) * gamma;
        chain.end_step();
        if (seconds == 0 && !needs_join) continue;
        chain.add(Operation::compute(seconds, static_cast<std::uint16_t>(channel)));
        chain.end_step();
        ++operations;
      }
    }
  }
  Program program;
  for (StepChain& chain : chains) {
    program.add_rank(std::make_shared<const OperationList>(std::move(chain.operations), chain.dependencies,
                                                           [](std::uint32_t) { return "the schedule"; }));
  }
  return program;
}

}  // namespace fabricheck
