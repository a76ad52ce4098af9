#include "sim/study/sweep/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <set>

#include "common/percentile.hpp"
#include "common/tolerances.hpp"

namespace fabricheck {
namespace {

// A seed that only renumbers the flows changes the order of sums, and with it the last digits of a time.
constexpr double same_time_tolerance = tolerance::rounding;

using Samples = std::vector<SeedSample>;

std::size_t count_pairs(const Samples& samples, std::size_t stream, std::size_t other) {
  std::set<std::pair<Count, Count>> pairs;
  for (const SeedSample& sample : samples) pairs.emplace(sample.seeds.at(stream), sample.seeds.at(other));
  return pairs.size();
}

// The time for each seed of this stream, or none unless that seed alone decides it. Every other stream must be fixed,
// change along with this one, or be seen to change without effect.
std::vector<double> times_by_seed(const Samples& samples, std::size_t stream) {
  std::map<Count, double> by_seed;
  for (const SeedSample& sample : samples) {
    const double first = by_seed.try_emplace(sample.seeds.at(stream), sample.time).first->second;
    if (std::fabs(sample.time - first) > same_time_tolerance * first) return {};
  }
  for (std::size_t other = 0; other < Seeds().size(); ++other) {
    const std::size_t seeds = count_pairs(samples, other, other);
    if (seeds != 1 && seeds != by_seed.size() && count_pairs(samples, stream, other) == by_seed.size()) return {};
  }
  std::vector<double> times;
  times.reserve(by_seed.size());
  for (const auto& [seed, time] : by_seed) times.push_back(time);
  return times;
}

// The fewest times that stand for all the samples, but at least two. None if the samples cannot be told by one seed.
std::vector<double> independent_times(const Samples& samples) {
  std::vector<double> fewest;
  for (std::size_t stream = 0; stream < Seeds().size(); ++stream) {
    std::vector<double> times = times_by_seed(samples, stream);
    if (times.size() > 1 && (fewest.empty() || times.size() < fewest.size())) fewest = std::move(times);
  }
  return fewest;
}

// Where points failed or are missing, an axis may be left with one seed, whose effect is then unknown.
bool varies_each_seed_axis(const Samples& samples, const Points& points) {
  for (std::size_t axis = 0; axis < points.axes().size(); ++axis) {
    const auto is_like_first = [&](const SeedSample& sample) {
      return points.position(sample.point, axis) == points.position(samples[0].point, axis);
    };
    if (points.axes()[axis].is_seed() && points.axes()[axis].size() > 1 &&
        std::all_of(samples.begin(), samples.end(), is_like_first))
      return false;
  }
  return true;
}

void set_interval(Statistics& statistics, std::vector<double> times) {
  std::sort(times.begin(), times.end());
  const double n = real(times.size());
  statistics.mean = mean_of(times);
  double squares = 0;
  for (const double time : times) squares += (time - statistics.mean) * (time - statistics.mean);
  // Boost would otherwise use long double, whose start-up code aborts under Valgrind.
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, InDoubles> distribution(n - 1);
  const double half_width = quantile(distribution, 0.975) * std::sqrt(squares / (n - 1) / n);
  statistics.ci95_low = statistics.mean - half_width;
  statistics.ci95_high = statistics.mean + half_width;
}

}  // namespace

double mean_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  double excess = 0;  // over the first, so that equal values have exactly that mean
  for (const double value : values) excess += value - values[0];
  return values[0] + excess / real(values.size());
}

Statistics statistics_of(const Samples& samples, const Points& points) {
  std::vector<double> times;
  for (const SeedSample& sample : samples) times.push_back(sample.time);
  std::sort(times.begin(), times.end());
  Statistics statistics{
      mean_of(times), times.front(), percentile(times, 0.5), percentile(times, 0.95), times.back(), {}, {}, {}};
  if (samples.size() < 2) return statistics;

  const bool sweeps_all_seeds =
      std::ranges::count_if(points.axes(), &Axis::is_seed) == std::ssize(Seeds()) ||
      std::ranges::any_of(points.axes(), [](const Axis& axis) { return axis.path() == "simulation.seed"; });
  if (!sweeps_all_seeds && times.back() <= times.front() * (1 + same_time_tolerance)) {
    statistics.ci95_note =
        "the swept seeds do not change the time, though another seed may; simulation.seed changes them all";
  } else if (!varies_each_seed_axis(samples, points)) {
    statistics.ci95_note = "only one value of a seed axis has a time, so its effect is unknown";
  } else if (std::vector<double> independent = independent_times(samples); independent.empty()) {
    statistics.ci95_note =
        "points that share a seed are not independent; sweep simulation.seed alone, which changes all seeds at once";
  } else {
    set_interval(statistics, std::move(independent));
  }
  return statistics;
}

}  // namespace fabricheck
