// The keys of the model of NCCL.
#pragma once

#include "collectives/nccl_spec.hpp"
#include "common/config/declaration.hpp"

namespace fabricheck {

KeySection nccl_section();

// `link_efficiency` is that of the fabric's links, if the experiment gives it.
NcclSpec read_nccl(KeyReader& keys, std::optional<double> link_efficiency);

}  // namespace fabricheck
