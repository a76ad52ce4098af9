// The keys of a training step.
#pragma once

#include "collectives/workloads/training/spec.hpp"
#include "common/config/declaration.hpp"

namespace fabricheck {

KeySection training_section();

// `path` is that of the workload.
TrainingSpec read_training(KeyReader& keys, const std::string& path);

}  // namespace fabricheck
