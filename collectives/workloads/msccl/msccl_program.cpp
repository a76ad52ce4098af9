#include <algorithm>

#include "collectives/workloads/msccl/msccl.hpp"

namespace fabricheck {
namespace {

// A step is up to three operations in a row: a receive, a computation and a send.
bool computes(const MscclFile::Type& type) { return type.reduces() || (!type.receives && !type.sends); }
std::uint32_t operations_in(const MscclFile::Step& step) {
  return narrow(std::ranges::count(std::array{step.type->receives, computes(*step.type), step.type->sends}, true));
}

}  // namespace

Count count_operations(const MscclFile& file) {
  Count operations = 0;
  for (const MscclFile::Step& step : file.steps) operations += operations_in(step);
  return operations;
}

Program msccl_program(const std::shared_ptr<const MscclFile>& file, Count slices, Bytes size, double gamma) {
  using enum Operation::Kind;
  Program program;
  std::vector<std::uint32_t> ends(file->steps.size());  // the last operation of each step, within a slice
  auto next_block = file->blocks.begin();
  for (std::uint32_t rank = 0; rank < file->ranks; ++rank) {
    const auto first_block = next_block;
    next_block =
        std::find_if(first_block, file->blocks.end(), [rank](const auto& block) { return block.rank != rank; });
    const std::span<const MscclFile::Block> blocks(first_block, next_block);
    std::uint32_t per_slice = 0;
    for (const MscclFile::Block& block : blocks) {
      for (const std::uint32_t step : IdRange<std::uint32_t>(block.first_step, block.first_step + block.steps))
        ends[step] = (per_slice += operations_in(file->steps[step])) - 1;
    }

    std::vector<Operation> operations;
    std::vector<Dependency> dependencies;
    std::vector<std::uint32_t> latest(blocks.size(), none);
    const auto add_step = [&](const MscclFile::Block& block, std::uint32_t number, std::uint32_t slice) {
      const MscclFile::Step& step = file->steps[number];
      const double bytes = real(ceil_mul_div(step.chunks, size, file->chunks * slices));
      const auto add = [&](Operation operation) {
        operation.origin = number;
        const std::uint32_t before = std::exchange(latest[block.id], narrow(operations.size()));
        if (before != none) dependencies.push_back({narrow(operations.size()), before});
        operations.push_back(operation);
      };
      if (step.waits_for != none)
        dependencies.push_back({narrow(operations.size()), slice * per_slice + ends[step.waits_for]});
      if (step.type->receives)
        add(Operation::message(receive, relative_peer(rank, block.receives_from), block.channel, bytes));
      if (computes(*step.type))
        add(Operation::compute(step.type->reduces() ? bytes * gamma : 0, static_cast<std::uint16_t>(block.id)));
      if (step.type->sends)
        add(Operation::message(send, relative_peer(rank, block.sends_to), block.channel, bytes, block.id));
    };
    for (std::uint32_t slice = 0; slice < slices; ++slice) {
      for (const MscclFile::Block& block : blocks) {
        for (std::uint32_t i = 0; i < block.steps; ++i) add_step(block, block.first_step + i, slice);
      }
    }
    program.add_rank(std::make_shared<const OperationList>(std::move(operations), dependencies,
                                                           [file](std::uint32_t step) { return file->place(step); }));
  }
  return program;
}

}  // namespace fabricheck
