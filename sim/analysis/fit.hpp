// The alpha and beta with which an algorithm's formula comes closest to its replays.
#pragma once

#include "sim/analysis/row.hpp"

namespace fabricheck {

struct Fit {
  std::string algorithm;
  double alpha = 0;
  std::optional<double> beta{};  // empty if the best fit has no term for the bytes
  double worst_residual = 0;     // simulated / fitted - 1
  Bytes worst_size = 0;
};

// By least squares in the logarithm of the time, for each algorithm that has three sizes or more and whose formula
// depends on both. The scale-up links keep their own alpha and beta, as they do under `model`.
std::vector<Fit> fit_replays(const std::vector<ResultRow>& rows, const JobContext& context);

Record fit_record(const Fit& fit);

}  // namespace fabricheck
