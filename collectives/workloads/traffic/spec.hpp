// What a user says of synthetic traffic, and the parts that make messages of it.
#pragma once

#include "collectives/workloads/catalogue.hpp"
#include "common/formula.hpp"
#include "common/line_reader.hpp"

namespace fabricheck {

enum class Pattern {
  uniform,
  permutation,
  shift,
  tornado,
  transpose,
  bit_complement,
  bit_reverse,
  incast,
  group_shift
};

// It has one of a pattern, a formula and a file.
struct TrafficSpec {
  std::optional<Pattern> pattern;
  Count by = 1;
  std::optional<Formula> to;
  std::optional<std::string> file;
  std::optional<Duration> start_unit;
  std::vector<Bytes> sizes;
  std::optional<std::string> cdf;
  std::optional<double> load;
  std::optional<Duration> duration, warmup;  // a neighbour has neither
};

KeySection traffic_section();
TrafficSpec read_traffic_keys(KeyReader& keys, const std::string& path);

// The partners of a pattern or a formula. Throws if it does not suit the ranks.
Traffic partners_of(const TrafficSpec& spec, const JobContext& context, const TrafficPlace& place);

struct MessageFile {
  std::string name;
  std::vector<Traffic::Message> messages{};  // their times count from the earliest
  std::vector<std::uint32_t> lines{};        // of each
  bool names_hosts = false;                  // by the numbers of HPCC's topology, which counts its switches too
  std::vector<std::string> notes{};
};

// Tells a CSV, htsim's connection matrix and HPCC's flow file apart by their content. It takes up to 2^24 messages.
MessageFile read_message_file(LineReader& reader, std::optional<Duration> start_unit);

// Throws if the file names a rank that the job lacks.
Traffic listed_traffic(const MessageFile& file, Count ranks, const TrafficPlace& place);

// Lines of a size and its cumulative share, which ends at 1 or at 100. It takes up to 2^20 of them.
SizeDistribution read_size_distribution(LineReader& reader);

}  // namespace fabricheck
