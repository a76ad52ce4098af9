// How a training step is divided: each rank's groups, and the sizes and times of what it does. docs/training.md has
// the formulas, whose letters the comments here give.
#pragma once

#include "collectives/workloads/training/spec.hpp"

namespace fabricheck {

// The groups of a rank. With expert parallelism, the ranks that hold the same experts reduce those apart from the rest.
enum class GroupKind : std::uint8_t { tensor, context, expert, data, expert_data };
inline constexpr std::array group_kinds{GroupKind::tensor, GroupKind::context, GroupKind::expert, GroupKind::data,
                                        GroupKind::expert_data};
constexpr ParallelAxis axis_of(GroupKind group) {
  return group == GroupKind::expert_data ? ParallelAxis::data : static_cast<ParallelAxis>(group);
}

struct TrainingLayout {
  // Throws, with values that would fit, unless the degrees divide the ranks, layers, heads and batch.
  TrainingLayout(const TrainingSpec& given, Count all_ranks);

  [[nodiscard]] Count degree(ParallelAxis axis) const;
  [[nodiscard]] Count stride(ParallelAxis axis) const;
  [[nodiscard]] Count stage_of(Count rank) const { return rank / stride(ParallelAxis::pipeline) % spec.pipeline; }
  [[nodiscard]] Count size_of(GroupKind group) const;

  // All the groups of a kind. The members of each are in the order of their ranks.
  [[nodiscard]] std::vector<std::vector<Rank>> groups_of(GroupKind group) const;

  // The weights that a rank holds of so many layers and embeddings, and that this kind of group reduces.
  [[nodiscard]] double weights(GroupKind group, Count layers, Count embeddings) const;

  // The first stage has the embedding, and the last has the output layer, which is as large.
  [[nodiscard]] Count embeddings_on(Count stage) const;

  [[nodiscard]] bool has_experts() const { return spec.experts > 1; }

  TrainingSpec spec;
  Count ranks;
  Count data = 1, micro_batches = 1;  // d and m

  // Of one micro-batch: A, what enters the experts, a context group's keys and values, an all-to-all's buffer, and A /
  // t.
  Bytes activations = 0, routed = 0, keys_and_values = 0, dispatched = 0, hop = 0;

  // The seconds of a forward pass. The attention includes its scores.
  double attention = 0, scores = 0, feed_forward = 0, output = 0;

 private:
  double attention_weights_ = 0, feed_forward_weights_ = 0;  // of a layer, and of one expert
};

// Gradients are of 32 bits, and weights of 16.
Bytes gradient_bytes(double weights);
Bytes weight_bytes(double weights);

}  // namespace fabricheck
