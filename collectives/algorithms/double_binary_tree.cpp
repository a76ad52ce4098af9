// Double binary tree all-reduce. The ranks of a domain form a chain, and the chains' heads form two binary trees, each
// with half of the buffer. A domain that has children in one tree is a leaf in the other. Each half is cut into K
// chunks, which are reduced up the tree and broadcast down it in a pipeline. Any ranks, in any domains.
// Source: Sanders, Speck and Traeff, Parallel Computing 35(12), 2009; NCCL 2.4. Unlike NCCL it uses one port per
// domain.
//
// Cost: (K + 2D - 1) (alpha + w c/beta) + (K + D - 1) f c gamma, with chunks of c = m/2K bytes and the depth
// D = ceil(log2 domains) + ranks per domain - 1. A port sends up to w = 4 chunks in a step, and a rank reduces up to f
// = 3.
#include <algorithm>
#include <cmath>

#include "collectives/caveats.hpp"
#include "collectives/two_trees.hpp"

namespace fabricheck {
namespace {

struct Pipeline {
  Pipeline(const JobShape& job, double bytes)
      : chunks(static_cast<std::uint32_t>(std::clamp(std::sqrt(bytes / 4096), 1.0, 256.0))),
        depth(ceil_log2(job.domains) + narrow(job.max_ranks_per_domain) - 1),
        beta_factor(job.domains > 1 ? job.accelerators_per_port / real(std::min<Count>(job.domains, 4))
                                    : (job.ranks > 2 ? 0.25 : 0.5)) {}

  [[nodiscard]] std::uint32_t steps() const { return depth == 0 ? 0 : chunks + 2 * depth - 1; }

  std::uint32_t chunks;  // of each half; the square root balances filling the pipeline against the cost of a step
  std::uint32_t depth;
  double beta_factor;  // 1 / w, for a port
};

class DoubleBinaryTree : public Schedule {
 public:
  DoubleBinaryTree(const JobShape& job, Pipeline pipeline)
      : Schedule({.ranks = narrow(job.ranks),
                  .steps = pipeline.steps(),
                  .chunks = 2 * pipeline.chunks,
                  .channels = 2,
                  .max_sends = 4,
                  .beta_factor = pipeline.beta_factor}),
        pipeline_(pipeline),
        in_domain_(job.domains == 1) {
    const std::uint32_t domains = narrow(job.domains);
    const auto head_of = [&job](std::uint32_t domain) { return domain == none ? none : job.first_rank_of(domain); };
    for (std::uint32_t channel = 0; channel < 2; ++channel) {
      const std::vector<TreePlace> places = places_in_tree(domains, channel == 1);
      std::vector<Member>& members = members_.at(channel);
      members.resize(job.ranks);
      for (std::uint32_t domain = 0; domain < domains; ++domain) {
        const auto& [depth, parent, children] = places[domain];
        members[head_of(domain)] = {depth, head_of(parent), {head_of(children[0]), head_of(children[1]), none}};
        for (std::uint32_t rank = job.first_rank_of(domain) + 1; rank < job.first_rank_of(domain + 1); ++rank) {
          members[rank] = {members[rank - 1].depth + 1, rank - 1};
          members[rank - 1].children.back() = rank;
        }
      }
    }
  }

  // The edge above depth d carries chunk i up in step i + D - d, and down in step i + D + d - 1.
  void plan(std::uint32_t channel, std::uint32_t step, Rank rank, Plan& plan) const override {
    const Member& self = members_.at(channel)[index(rank)];
    const auto edge = [&](std::uint32_t peer, std::uint32_t depth, bool is_below) {
      for (const bool goes_up : {true, false}) {
        const std::uint32_t chunk = step - (goes_up ? pipeline_.depth - depth : pipeline_.depth + depth - 1);
        if (peer == none || chunk >= pipeline_.chunks) continue;
        if (goes_up == is_below) {
          plan.receive(Rank{peer});
        } else {
          plan.send({Rank{peer},
                     {channel * pipeline_.chunks + chunk, 1},
                     goes_up ? Action::reduce : Action::copy,
                     in_domain_});
        }
      }
    };
    edge(self.parent, self.depth, false);
    for (const std::uint32_t child : self.children) edge(child, self.depth + 1, true);
  }

  // While the pipeline is full.
  [[nodiscard]] std::uint32_t repeats(std::uint32_t step) const override {
    return step + 1 >= 2 * pipeline_.depth && step < pipeline_.chunks ? pipeline_.chunks - step : 1;
  }

 private:
  struct Member {
    std::uint32_t depth = 0, parent = none;
    std::array<std::uint32_t, 3> children{none, none, none};
  };

  Pipeline pipeline_;
  bool in_domain_;
  std::array<std::vector<Member>, 2> members_;
};

// The terms of the cost.
struct TreeFormula {
  TreeFormula(const JobShape& job, const CostModel& model, double m)
      : pipeline(job, m),
        cost(job.domains == 1 ? model.in_domain : model.network),
        c(m / 2 / pipeline.chunks),
        f((job.domains > 3 ? 2 : (job.domains > 1 ? 1 : 0)) + (job.max_ranks_per_domain > 1 ? 1 : 0)),
        step_time(cost.alpha + c / (cost.beta * pipeline.beta_factor)),
        reducing_steps(pipeline.chunks + pipeline.depth - 1) {}

  Pipeline pipeline;
  Cost cost;
  double c, f, step_time, reducing_steps;
};

double predict_tree(const JobShape& job, const CostModel& model, double m) {
  const TreeFormula formula(job, model, m);
  return formula.pipeline.steps() * formula.step_time +
         formula.reducing_steps * formula.f * formula.c * formula.cost.gamma;
}

// The formula takes every step at its worst. But the longest chain of transfers passes through a domain at the bottom
// of the tree, which has at least the ranks of the emptiest. That domain's parent reduces f chunks in each of K steps,
// or one less if it has no chain, and every other step up reduces at least one.
Caveats tree_caveats(const JobShape& job, const CostModel& model, Bytes bytes) {
  const auto [pipeline, cost, c, f, step_time, reducing_steps] = TreeFormula(job, model, real(bytes));
  const Count emptiest = job.min_ranks_per_domain();
  const double chunks_spared = (pipeline.depth - 1.0) * std::max(0.0, f - 1) +
                               (emptiest == 1 && job.max_ranks_per_domain > 1 ? pipeline.chunks : 0);
  return {{"the formula takes the chain of every server or scale-up domain to be as long as the fullest one's",
           -real(job.max_ranks_per_domain - emptiest) * (2 * step_time + c * cost.gamma), 0},
          {"the formula charges every step for the rank that reduces most, but less is reduced while the pipeline "
           "fills and drains",
           -chunks_spared * c * cost.gamma, 0},
          rounded_blocks(bytes, Count{2} * pipeline.chunks,
                         pipeline.steps() / (cost.beta * pipeline.beta_factor) + reducing_steps * f * cost.gamma)};
}

}  // namespace

Algorithm double_binary_tree_all_reduce() {
  return {.collective = Collective::all_reduce,
          .name = "double-binary-tree",
          .numbering = Numbering::by_domain,
          .predict = predict_tree,
          .schedule = [](const JobShape& job, const CostModel&,
                         Bytes bytes) { return std::make_unique<DoubleBinaryTree>(job, Pipeline(job, real(bytes))); },
          .caveats = tree_caveats};
}

}  // namespace fabricheck
