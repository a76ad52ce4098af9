#include "collectives/workloads/training/closed_form.hpp"

namespace fabricheck {

StageCounts count_stage(const TrainingLayout& layout, Count stage) {
  using enum Collective;
  const TrainingSpec& spec = layout.spec;
  const Count layers = spec.layers / spec.pipeline;
  const Count forwards = spec.recompute == Recompute::full ? 2 : 1;
  const Count selective = spec.recompute == Recompute::selective ? 1 : 0;
  const Count both_ways = layers * (forwards + 1);
  const bool is_last = stage + 1 == spec.pipeline;

  StageCounts counts;
  counts.compute =
      real(layers) * (real(forwards + 2) * (layout.attention + layout.feed_forward) + real(selective) * layout.scores) +
      (is_last ? 3 * layout.output : 0);
  std::vector<CollectiveCount>& each = counts.per_micro_batch;
  for (const Bytes size : {layout.activations, layout.routed})
    each.push_back({GroupKind::tensor, spec.is_sequence_parallel ? reduce_scatter : all_reduce, size, both_ways});
  if (spec.is_sequence_parallel) {
    each.push_back({GroupKind::tensor, all_gather, layout.activations, both_ways + layers});
    each.push_back({GroupKind::tensor, all_gather, layout.routed, both_ways + (layout.has_experts() ? 0 : layers)});
  }
  each.push_back({GroupKind::context, all_gather, layout.keys_and_values, both_ways + layers * selective});
  each.push_back({GroupKind::context, reduce_scatter, layout.keys_and_values, layers});
  each.push_back({GroupKind::expert, all_to_all, layout.dispatched, 2 * both_ways});

  const Count embeddings = layout.embeddings_on(stage);
  for (const GroupKind group : {GroupKind::data, GroupKind::expert_data}) {
    const double all = layout.weights(group, layers, embeddings);
    if (spec.zero <= 1)
      counts.at_end.push_back({group, spec.zero == 0 ? all_reduce : reduce_scatter, gradient_bytes(all), 1});
    if (spec.zero == 1 || spec.zero == 2) counts.at_end.push_back({group, all_gather, weight_bytes(all), 1});
    if (spec.zero >= 2) {  // a bucket for each chunk; with only one stage, that has both embeddings
      const Count with_embedding = std::min(embeddings, spec.interleave);
      const auto bucket = [&](Count own) {
        return gradient_bytes(layout.weights(group, layers / spec.interleave, own));
      };
      each.push_back({group, reduce_scatter, bucket(embeddings), with_embedding});
      each.push_back({group, reduce_scatter, bucket(0), spec.interleave - with_embedding});
    }
    if (spec.zero == 3) {
      each.push_back({group, all_gather, weight_bytes(layout.weights(group, 1, 0)), 2 * layers});
      each.push_back({group, all_gather, weight_bytes(layout.weights(group, 0, 1)), 2 * embeddings});
    }
  }
  for (auto* list : {&each, &counts.at_end})
    std::erase_if(*list, [&](const CollectiveCount& one) {
      return one.times == 0 || one.size == 0 || layout.size_of(one.group) == 1;
    });
  return counts;
}

Count count_hops(const TrainingLayout& layout) {
  const TrainingSpec& spec = layout.spec;
  return product(2 * (spec.pipeline * spec.interleave - 1) * layout.micro_batches, layout.ranks / spec.pipeline);
}

}  // namespace fabricheck
