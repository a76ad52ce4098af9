// GOAL, the text in which LogGOPSim takes its programs, and that ATLAHS writes.
#pragma once

#include "collectives/program/program.hpp"
#include "common/files.hpp"
#include "common/line_reader.hpp"

namespace fabricheck {

// Whether each message has a partner shows only when the program is run.
Program read_goal(LineReader& reader, std::vector<std::string>& notes);

// The program must have no collectives. `numbers` gives each of its ranks its number in the file.
void write_goal(const Program& program, std::span<const Rank> numbers, OutputFile& file);

// The schedule as a program, in which each step of a channel waits for the one before. Reducing costs gamma a byte.
Program as_program(const Schedule& schedule, Bytes size, double gamma);

}  // namespace fabricheck
