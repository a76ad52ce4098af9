// Small programs and jobs, written out operation by operation.
#pragma once

#include "sim/execute/job.hpp"
#include "tests/support/jobs.hpp"

namespace fabricheck::test {

inline Operation compute(double seconds) { return Operation::compute(seconds); }

// A peer is the other rank less this one.
inline Operation send_to(std::int32_t peer, double bytes) {
  return Operation::message(Operation::Kind::send, peer, 0, bytes);
}
inline Operation receive_from(std::int32_t peer, double bytes) {
  return Operation::message(Operation::Kind::receive, peer, 0, bytes);
}
inline Operation collective(std::uint32_t call = 0) { return Operation::collective(0, call); }

// All the ranks are one group. Each operation waits for the one before it, unless they are to begin all at once.
inline Program program_of(const std::vector<std::vector<Operation>>& ranks, std::vector<Call> calls = {},
                          bool all_at_once = false) {
  Program program;
  program.calls = std::move(calls);
  std::vector<Rank>& members = program.groups.emplace_back();
  for (const std::vector<Operation>& operations : ranks) {
    std::vector<Dependency> chain;
    for (std::uint32_t i = 1; i < operations.size() && !all_at_once; ++i) chain.push_back({i, i - 1});
    members.push_back(Rank{program.ranks()});
    program.add_rank(std::make_shared<const OperationList>(operations, chain, [](std::uint32_t) { return "test"; }),
                     std::array{Membership{0, program.ranks()}});
  }
  return program;
}

// Its ranks are on consecutive accelerators.
inline Job job_of(Program program, const Cost& cost, std::uint32_t first_accelerator = 0) {
  Job job;
  job.model = {cost, cost, false};
  for (std::uint32_t rank = 0; rank < program.ranks(); ++rank) {
    job.user_ranks.push_back(Rank{rank});
    job.accelerators.push_back(AcceleratorId{first_accelerator + rank});
  }
  for (const Program::GroupCall& use : program.group_calls()) {
    const Call& call = program.calls[use.call];
    job.collectives.push_back(
        {job, call.algorithm.schedule(even_job(program.ranks()), job.model, call.size), call.size, job.model, use});
  }
  job.program = std::make_shared<const Program>(std::move(program));
  return job;
}

}  // namespace fabricheck::test
