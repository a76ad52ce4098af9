// All-reduce, all-gather and reduce-scatter as NCCL runs them on NVLink servers. The model is in ../nccl/. Its streams
// last just the predicted time where the links have room, so it has no caveats.
#include <fmt/format.h>

#include "collectives/nccl/model.hpp"

namespace fabricheck {
namespace {

std::optional<std::string> caution_on_large_domains(const JobShape& job, const CostModel& /*model*/) {
  constexpr Count largest_fitted_server = 8;
  if (job.max_ranks_per_domain <= largest_fitted_server) return std::nullopt;
  return fmt::format(
      "nccl was fitted to servers of up to {} GPUs, and this job has {} in one scale-up domain. On "
      "NVL72 racks its times were 31% to 69% off",
      largest_fitted_server, job.max_ranks_per_domain);
}

Algorithm as_nccl_runs(Collective collective) {
  return {.collective = collective,
          .name = "nccl",
          .numbering = Numbering::by_domain,
          .needs_even_domains = true,
          .predict =
              [=](const JobShape& job, const CostModel& model, double m) {
                return nccl::choose({collective, job, model}, m).time;
              },
          .schedule =
              [=](const JobShape& job, const CostModel& model, Bytes bytes) {
                return nccl::streams_of({collective, job, model}, job, bytes);
              },
          .caveats = [](const JobShape&, const CostModel&, Bytes) { return Caveats(); },
          .caution = caution_on_large_domains,
          .choose =
              [=](const JobShape& job, const CostModel& model, Bytes bytes) {
                return nccl::choose({collective, job, model}, real(bytes));
              }};
}

}  // namespace

Algorithm nccl_all_reduce() { return as_nccl_runs(Collective::all_reduce); }
Algorithm nccl_all_gather() { return as_nccl_runs(Collective::all_gather); }
Algorithm nccl_reduce_scatter() { return as_nccl_runs(Collective::reduce_scatter); }

}  // namespace fabricheck
