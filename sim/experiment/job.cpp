// The keys of the job and of its neighbours.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "sim/experiment/sections.hpp"

namespace fabricheck {
namespace {

struct JobKeys : JobSpec {
  const std::vector<OwnAlgorithm>* own = nullptr;
  std::optional<Bytes> from, to;
  std::optional<double> factor;
};

void read_algorithms(KeyReader& keys, const std::string& path, JobKeys& job) {
  keys.assume(path, default_algorithms(job.collective));
  for (const std::string& item : keys.items(path)) {
    const Algorithm algorithm = read_algorithm(keys, item, job.collective, *job.own);
    if (!algorithm.name.empty() && std::ranges::count(job.algorithms, algorithm.name, &Algorithm::name) > 0)
      keys.fail(item, algorithm.name + " is listed twice");
    job.algorithms.push_back(algorithm);
  }
}

std::vector<Bytes> sizes_in_range(KeyReader& keys, Bytes from, Bytes to, double factor) {
  constexpr std::size_t max_sizes = 100'000;
  if (from == 0 || to < from || factor <= 1) {
    keys.fail("job.sizes", "a range needs 0 < from <= to, and a factor above 1");
    return {};
  }
  if (std::log(real(to) / real(from)) / std::log(factor) > max_sizes) {
    keys.fail("job.sizes", "the range is past the limit of 100,000 sizes");
    return {};
  }
  std::vector<Bytes> sizes;
  for (int power = 0;; ++power) {
    const double size = std::round(real(from) * std::pow(factor, power));
    if (size >= real(to)) break;
    sizes.push_back(static_cast<Bytes>(size));
  }
  sizes.push_back(to);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

const KeyTable<JobKeys>& job_keys() {
  using Row = KeyOf<JobKeys>;
  const auto is_list = [](const JobKeys&, const KeyReader& keys) { return !keys.is_map("job.sizes"); };
  const auto is_range = [](const JobKeys&, const KeyReader& keys) { return keys.is_map("job.sizes"); };
  const auto has_log = [](const JobKeys& job, const KeyReader&) { return job.log_file.has_value(); };
  // clang-format off
  static const KeyTable<JobKeys> table{"Job", {
    Row("job.collective", collective_names, &JobSpec::collective, "What the ranks compute").by_default("all-reduce"),
    Row("job.algorithms", KeyType::choice, "The algorithms to time", read_algorithms).named_in_or_own(algorithm_catalogue()).list()
        .otherwise("`ring`, `rabenseifner`, `recursive-doubling`; for all-gather `ring`, `recursive-doubling`; for "
                   "reduce-scatter `ring`, `recursive-halving`; for all-to-all `pairwise`; for broadcast and reduce `binomial`, `chain`")
        .see("model.md#schedules"),
    Row("job.sizes", takes::size, &JobSpec::sizes, "Of each rank's buffer; or a map that gives a range")
        .otherwise("the measured sizes, or 1KiB, 1MiB, 1GiB").only_for("", is_list),
    Row("job.sizes.from", takes::size, &JobKeys::from, "The first size").required().only_for("ranges", is_range),
    Row("job.sizes.to", takes::size, &JobKeys::to, "The last size; it is always included").required().only_for("ranges", is_range),
    Row("job.sizes.factor", takes::number, &JobKeys::factor, "From one size to the next").by_default("2").only_for("ranges", is_range),
    Row("job.reduce_rate", takes::speed, &JobSpec::reduce_rate, "How fast a rank reduces: 1 / γ").otherwise("reducing takes no time"),
    Row("job.measured", takes::file, &JobSpec::log_file, "A benchmark log of the same collective and ranks, to set beside the results")
        .see("logs.md"),
    Row("job.measured_run", takes::count, &JobSpec::log_run, "Which run of a log that holds several, from 1")
        .otherwise("the only one that fits").only_for("jobs with a measured log", has_log)}};
  // clang-format on
  return table;
}

struct NeighbourKeys : NeighbourSpec {
  const std::vector<OwnAlgorithm>* own = nullptr;
  Collective collective{};
};

const KeyTable<NeighbourKeys>& neighbour_keys() {
  using Row = KeyOf<NeighbourKeys>;
  const auto read_its_algorithm = [](KeyReader& keys, const std::string& path, NeighbourKeys& neighbour) {
    keys.assume(path, {default_algorithms(neighbour.collective).front()});
    neighbour.algorithm = read_algorithm(keys, path, neighbour.collective, *neighbour.own);
  };
  const auto sends = [](const NeighbourKeys& neighbour) { return neighbour.size > 0; };
  // clang-format off
  static const KeyTable<NeighbourKeys> table{"Each neighbour", {
    Row("neighbours.collective", collective_names, &NeighbourKeys::collective, "What it computes").by_default("all-reduce"),
    Row("neighbours.algorithm", KeyType::choice, "Its one algorithm", read_its_algorithm).named_in_or_own(algorithm_catalogue())
        .otherwise("`ring`; for all-to-all `pairwise`; for broadcast and reduce `binomial`").see("model.md#schedules"),
    Row("neighbours.size", takes::size, &NeighbourSpec::size, "Of its buffer; above 0")
        .required().must(sends, "a neighbour that sends nothing would repeat without end"),
    Row("neighbours.start", takes::duration, &NeighbourSpec::start, "When it first begins").by_default("0ms")}};
  // clang-format on
  return table;
}

}  // namespace

std::vector<KeySection> job_sections() {
  return {job_keys().section(), placement_section("job"), neighbour_keys().section(), placement_section("neighbours")};
}

Algorithm read_algorithm(KeyReader& keys, const std::string& path, Collective collective,
                         const std::vector<OwnAlgorithm>& own) {
  const std::optional<std::string> name = keys.choice(path);
  if (!name) return {};
  if (const OwnAlgorithm* users = find_own_algorithm(own, *name)) {
    Algorithm algorithm = users->algorithm;
    if (users->names_collective && algorithm.collective != collective) {
      keys.fail(path, fmt::format("this is for {}, but algorithms.{}.collective is {}", name_of(collective), *name,
                                  name_of(algorithm.collective)));
    }
    algorithm.collective = collective;
    return algorithm;
  }
  if (const Algorithm* algorithm = find_algorithm(collective, *name)) return *algorithm;
  std::vector<std::string> others;
  for (const Algorithm& other : algorithm_catalogue()) {
    if (other.collective == collective) others.emplace_back(other.name);
  }
  keys.fail(path, fmt::format("{} has no algorithm {}; it has {}", name_of(collective), *name, join(others, ", ")));
  return {};
}

JobSpec read_job(KeyReader& keys, const std::vector<OwnAlgorithm>& own) {
  JobKeys job{{}, &own};
  if (!keys.has("job.measured")) keys.assume("job.sizes", {"1KiB", "1MiB", "1GiB"});
  job_keys().read(keys, job);
  if (job.from && job.to && job.factor) job.sizes = sizes_in_range(keys, *job.from, *job.to, *job.factor);
  job.placement = read_placement(keys, "job");
  return job;
}

std::vector<NeighbourSpec> read_neighbours(KeyReader& keys, const std::vector<OwnAlgorithm>& own) {
  std::vector<NeighbourSpec> neighbours;
  for (const std::string& item : keys.items("neighbours")) {
    NeighbourKeys neighbour{{read_placement(keys, item)}, &own};
    neighbour_keys().read(keys, neighbour, item);
    neighbours.push_back(neighbour);
  }
  return neighbours;
}

}  // namespace fabricheck
