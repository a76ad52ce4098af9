// Estimates the work of a packet replay before it starts, from a sample of its messages.
#pragma once

#include "sim/network/model.hpp"

namespace fabricheck {

// The neighbours count only once the job's time alone is known.
ReplayWork forecast_packets(const ModelSetup& setup, const Job& job, std::optional<double> time_alone);

}  // namespace fabricheck
