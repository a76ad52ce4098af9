#include "sim/measure/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "common/least_squares.hpp"
#include "common/text.hpp"
#include "common/tolerances.hpp"

namespace fabricheck {
namespace {

constexpr double close = 0.05;  // the relative error at which a point begins to lose its weight
constexpr double far = 0.25;    // and at which it is not explained

// A prediction is linear in alpha and 1 / beta. These are its coefficients over the measured time, so a perfect fit has
// steps x alpha + bytes / beta + fixed = 1.
struct Equation {
  double steps, bytes, fixed;
};

struct Line {
  double alpha = 0, per_byte = 0;

  [[nodiscard]] double error(const Equation& equation) const {
    return equation.steps * alpha + equation.bytes * per_byte + equation.fixed - 1;
  }
  [[nodiscard]] double weight(const Equation& equation) const {
    return std::exp(-std::pow(error(equation) / close, 2) / 2);
  }
};

// Welsch's score. Noise and poor protocols only ever add time, so a point that is much faster than a line counts
// against it. A little of the absolute error chooses between lines that pass close to equally many.
double score(const Line& line, const std::vector<Equation>& equations) {
  double sum = 0;
  for (const Equation& equation : equations) {
    const double error = line.error(equation);
    sum +=
        line.weight(equation) - 0.05 * std::min(1.0, std::fabs(error)) - 0.75 * std::clamp(error / far - 0.5, 0.0, 1.0);
  }
  return sum;
}

// Weighted least squares. Nothing if the points do not fix both values at zero or above.
template <class Weight>
std::optional<Line> least_squares(const std::vector<Equation>& equations, Weight weight) {
  LeastSquares squares;
  for (const Equation& equation : equations)
    squares.add(equation.steps, equation.bytes, 1 - equation.fixed, weight(equation));
  const auto [alpha, per_byte] = squares.solve(tolerance::formula).value_or(LeastSquares::Solution{-1, -1});
  return alpha >= 0 && per_byte >= 0 ? std::optional(Line{alpha, per_byte}) : std::nullopt;
}

// Tries the line through each pair of points, and refines the best by reweighting.
Line fit(const std::vector<Equation>& equations) {
  constexpr std::size_t max_tried = 100;
  constexpr int rounds = 100;
  Line best;
  double best_score = -HUGE_VAL;
  const auto consider = [&](const std::optional<Line>& line) {
    const double own = line ? score(*line, equations) : -HUGE_VAL;
    if (own > best_score) std::tie(best, best_score) = std::pair(*line, own);
  };
  const std::size_t stride = ceil_div(equations.size(), max_tried);
  for (std::size_t i = 0; i < equations.size(); i += stride) {
    consider(Line{std::max(0.0, 1 - equations[i].fixed) / equations[i].steps, 0});
    consider(Line{0, std::max(0.0, 1 - equations[i].fixed) / equations[i].bytes});
    for (std::size_t j = 0; j < i; j += stride)
      consider(least_squares({equations[i], equations[j]}, [](const Equation&) { return 1.0; }));
  }
  for (int round = 0; round < rounds; ++round) {
    best = least_squares(equations, [&best](const Equation& equation) { return best.weight(equation); }).value_or(best);
  }
  return best;
}

}  // namespace

void warn_of_misfits(Calibration& calibration, const Algorithm& algorithm) {
  const auto side = [](const Calibration::Point& point) {
    const double residual = point.measured.size == 0 ? 0 : point.residual().value_or(0);
    return residual > far ? 1 : (residual < 1 / (1 + far) - 1 ? -1 : 0);
  };
  const std::vector<Calibration::Point>& points = calibration.points;
  Count strays = 0;
  for (auto first = points.begin(), last = first; first != points.end(); first = last) {
    last =
        std::find_if(first, points.end(), [&](const Calibration::Point& point) { return side(point) != side(*first); });
    if (side(*first) == 0) continue;
    if (last - first < 3) {
      strays += static_cast<Count>(last - first);
      continue;
    }
    calibration.warnings.push_back(
        fmt::format("{} cannot explain the sizes from {} to {}: they all ran more than 25% {} than the fit; the "
                    "library probably uses another algorithm or protocol there",
                    algorithm.name, format_size(first->measured.size), format_size((last - 1)->measured.size),
                    side(*first) > 0 ? "slower" : "faster"));
  }
  if (strays > 0)
    calibration.warnings.push_back(
        fmt::format("outliers: {} more than 25% off the fit", counted(strays, "size is", "sizes are")));
}

std::optional<double> Calibration::Point::residual() const {
  return fitted == 0 ? std::nullopt : std::optional(measured.seconds / fitted - 1);
}

Calibration calibrate(const std::vector<Measurement>& points, const Algorithm& algorithm, const JobShape& job,
                      const CostModel& model) {
  if (job.ranks < 2) throw bad_input("one rank sends nothing, so there is nothing to fit");
  const auto time = [&](const Line& line, Bytes size) {
    return algorithm.predict(job, model.with(line.alpha, 1 / line.per_byte), real(size));
  };
  std::vector<Equation> equations;
  Bytes smallest = max_bytes;
  Bytes largest = 0;
  for (const auto& [size, seconds] : points) {
    if (size == 0 || seconds < 1e-12) continue;
    const double fixed = time({0, 0}, size);
    const Equation& added = equations.emplace_back(
        Equation{(time({1, 0}, size) - fixed) / seconds, (time({0, 1}, size) - fixed) / seconds, fixed / seconds});
    if (!std::isfinite(added.steps + added.bytes) || added.steps <= 0 || added.bytes <= 0)
      throw bad_input(
          fmt::format("the formula of {} must be finite, and grow with alpha and with 1 / beta, but at {} it does not",
                      algorithm.name, format_size(size)));
    smallest = std::min(smallest, size);
    largest = std::max(largest, size);
  }
  if (smallest >= largest)
    throw bad_input("a fit needs at least two different sizes above zero, and the log has fewer");

  const Line line = fit(equations);
  Calibration calibration;
  constexpr double visible = 0.2;  // of the time, at the size where a term shows best
  if (time({0, line.per_byte}, largest) - time({0, 0}, largest) >= visible * time(line, largest)) {
    calibration.beta = 1 / line.per_byte;
  } else {
    calibration.warnings.push_back("the log does not show beta: even at " + format_size(largest) +
                                   " nearly all the time is latency");
  }
  calibration.alpha = line.alpha;
  constexpr double quickest_message = 200e-9;
  if (time({line.alpha, 0}, smallest) - time({0, 0}, smallest) < visible * time(line, smallest)) {
    calibration.warnings.push_back("alpha is uncertain: even at " + format_size(smallest) +
                                   " nearly all the time is bandwidth");
  } else if (line.alpha < quickest_message) {
    calibration.warnings.push_back(
        fmt::format("{} cannot explain the small sizes: it would need an alpha of {}, less than any network's. They "
                    "took fewer steps; try a tree or recursive-doubling",
                    algorithm.name, format_seconds(line.alpha, 3)));
  }
  const auto is_bent = [&](Bytes size) {
    const double sum = time({line.alpha, 0}, size) + time({0, line.per_byte}, size) - time({0, 0}, size);
    return std::fabs(sum / time(line, size) - 1) > 0.01;
  };
  if (algorithm.origin != Origin::catalogue && std::ranges::any_of(points, is_bent, &Measurement::size))
    calibration.warnings.emplace_back("the prediction is not linear in alpha and 1 / beta, so a closer fit may exist");
  for (const Measurement& point : points) calibration.points.push_back({point, time(line, point.size)});
  warn_of_misfits(calibration, algorithm);
  return calibration;
}

}  // namespace fabricheck
