// NCCL's all-reduce, all-gather and reduce-scatter for large buffers: one ring for each network port of a domain, all
// at once, each with its share of the buffer. Each ring is a channel of the schedule; rail_rings.hpp lays them out.
// Cost of a phase, with R rings: (p-1) alpha + (p-1)/p (m/R)/(a port's beta), and (p-1)/p (m/R) gamma if it reduces.
// A reduce-scatter is the phase that reduces, an all-gather is the other, and an all-reduce is both.
#include <fmt/format.h>

#include "collectives/rail_rings.hpp"
#include "collectives/ring_steps.hpp"

namespace fabricheck {
namespace {

// A ring has a port to itself, or in a lone domain the scale-up links.
Cost ring_cost(const JobShape& job, const CostModel& model) {
  if (job.domains == 1) return model.in_domain;
  return {model.network.alpha, model.network.beta * job.accelerators_per_port, model.network.gamma};
}

class MultiRing : public Schedule {
 public:
  MultiRing(const JobShape& job, RailRings rings, Collective collective)
      : Schedule({.ranks = narrow(job.ranks),
                  .steps = ring_phases(collective) * narrow(job.ranks - 1),
                  .chunks = narrow(job.ranks * rings.count()),
                  .channels = rings.count(),
                  .beta_factor = job.domains == 1 ? 1 : job.accelerators_per_port}),
        ring_{narrow(job.ranks)},
        rings_(std::move(rings)),
        first_step_(collective == Collective::all_gather ? ring_.phase_steps() : 0),
        ranks_own_chunks_(collective != Collective::all_reduce),
        in_domain_(job.domains == 1) {}

  void plan(std::uint32_t channel, std::uint32_t step, Rank rank, Plan& plan) const override {
    const std::uint32_t place = rings_.place_of(channel, rank);
    const std::uint32_t block = ring_.block_sent(place, first_step_ + step);
    plan.send({rings_.rank_at(channel, ring_.next(place)),
               {channel * ring_.size + (ranks_own_chunks_ ? index(rings_.rank_at(channel, block)) : block), 1},
               ring_.action(first_step_ + step),
               in_domain_});
    plan.receive(rings_.rank_at(channel, ring_.previous(place)));
  }

  [[nodiscard]] std::uint32_t repeats(std::uint32_t step) const override { return ring_.left_in_phase(step); }

 private:
  Ring ring_;
  RailRings rings_;
  std::uint32_t first_step_;
  bool ranks_own_chunks_, in_domain_;
};

// A rank sends over its scale-up link on every ring but those that leave the domain from it.
std::optional<std::string> caution_on_scale_up(const JobShape& job, const CostModel& model) {
  const Count ports = RailRings(job).count();
  const Count rings = ports < job.max_ranks_per_domain ? ports : ports - 1;
  const double excess = real(rings) * ring_cost(job, model).beta / model.in_domain.beta;
  if (!model.has_scale_up || excess <= 1.02) return std::nullopt;
  return fmt::format(
      "the formula of multi-ring gives each ring a whole port, but here a scale-up link must carry {} of them, which "
      "is {:.3g} times its bandwidth. Large sizes take up to that many times as long",
      rings, excess);
}

Algorithm multi_ring(Collective collective) {
  const double phases = ring_phases(collective);
  const double reductions = reduces(collective) ? 1 : 0;
  return {.collective = collective,
          .name = "multi-ring",
          .numbering = Numbering::by_domain,
          .needs_even_domains = true,
          .predict =
              [=](const JobShape& job, const CostModel& model, double m) {
                const Cost cost = ring_cost(job, model);
                const double p = real(job.ranks);
                const double share = m / RailRings(job).count();
                return phases * phase_time(p - 1, p, share, cost) + reductions * reduction_time(p, share, cost);
              },
          .schedule = [=](const JobShape& job, const CostModel&,
                          Bytes) { return std::make_unique<MultiRing>(job, RailRings(job), collective); },
          .caveats = [=](const JobShape& job, const CostModel& model, Bytes bytes) -> Caveats {
            const Cost cost = ring_cost(job, model);
            return {rounded_chunks(bytes, job.ranks * RailRings(job).count(),
                                   real(job.ranks - 1) * (phases / cost.beta + reductions * cost.gamma))};
          },
          .caution = caution_on_scale_up};
}

}  // namespace

Algorithm multi_ring_all_reduce() { return multi_ring(Collective::all_reduce); }
Algorithm multi_ring_all_gather() { return multi_ring(Collective::all_gather); }
Algorithm multi_ring_reduce_scatter() { return multi_ring(Collective::reduce_scatter); }

}  // namespace fabricheck
