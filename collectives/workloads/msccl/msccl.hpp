// An algorithm in the XML of MSCCL and RCCL: its thread blocks and their steps, its proof, and its program.
#pragma once

#include "collectives/program/program.hpp"
#include "common/line_reader.hpp"

namespace fabricheck {

struct MscclFile {
  enum class Buffer : std::uint8_t { input, output, scratch };

  struct Location {
    Buffer buffer{};
    std::uint32_t offset = 0;
  };

  // A step adds up whatever it receives and reads, and then stores that sum, sends it, or both.
  struct Type {
    std::string_view name;
    bool receives, reads_source, reads_destination, stores, sends;

    [[nodiscard]] bool reduces() const { return reads_source && (receives || reads_destination); }
  };

  struct Step {
    const Type* type;
    Location source, destination;
    std::uint32_t chunks;
    std::uint32_t block, line;
    std::uint32_t waits_for = none;  // a step of another block of its rank
  };

  struct Block {
    std::uint32_t rank, id, channel;
    std::uint32_t sends_to, receives_from;  // each may be `none`
    std::uint32_t first_step, steps;
  };

  // As in "ring.xml:12: rank 0, block 1, step 3".
  [[nodiscard]] std::string place(std::uint32_t step) const;

  std::string name;
  Collective collective{};
  std::uint32_t ranks = 0;
  std::uint32_t chunks = 0;  // of the whole buffer
  bool is_in_place = false;
  std::vector<std::uint32_t> scratch_chunks;  // by rank
  std::vector<Block> blocks;                  // rank by rank
  std::vector<Step> steps;                    // block by block
};

MscclFile read_msccl(LineReader& reader);

// Plays the file on symbols. Throws unless every message has a partner, every step can run, no two blocks race, and the
// outputs are those of the collective.
void verify_msccl(const MscclFile& file);

// Each block runs `slices` times, on that part of each chunk.
Program msccl_program(const std::shared_ptr<const MscclFile>& file, Count slices, Bytes size, double gamma);

// Of the program in one slice.
Count count_operations(const MscclFile& file);

}  // namespace fabricheck
