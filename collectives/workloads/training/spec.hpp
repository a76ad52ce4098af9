// What a user says of a training step: the model, the batch and how they are divided among the ranks.
#pragma once

#include <optional>
#include <vector>

#include "collectives/program/program.hpp"

namespace fabricheck {

enum class Recompute { nothing, selective, full };

inline constexpr auto recompute_names = std::to_array<Named<Recompute>>(
    {{Recompute::nothing, "none"}, {Recompute::selective, "selective"}, {Recompute::full, "full"}});

// Those along which the ranks are numbered. An expert group is a part of the data axis.
inline constexpr auto ordered_axis_names = std::to_array<Named<ParallelAxis>>({{ParallelAxis::tensor, "tensor"},
                                                                               {ParallelAxis::context, "context"},
                                                                               {ParallelAxis::data, "data"},
                                                                               {ParallelAxis::pipeline, "pipeline"}});
constexpr std::string_view name_of(ParallelAxis axis) {
  return axis == ParallelAxis::expert ? "expert" : name_in(ordered_axis_names, axis);
}

struct TrainingSpec {
  Count layers = 1, hidden = 1, vocabulary = 0, experts = 1, top_k = 1;
  std::optional<Count> ffn, heads, kv_heads;
  bool is_gated = false;

  Count sequence = 1, global_batch = 1, micro_batch = 1;

  Count tensor = 1, context = 1, expert = 1, pipeline = 1, interleave = 1;
  std::optional<Count> data;        // the rest of the ranks, if empty
  std::vector<ParallelAxis> order;  // the fastest first

  Count zero = 0;
  bool is_sequence_parallel = true, is_causal = false;
  Recompute recompute = Recompute::nothing;
  std::optional<double> flops;
  std::optional<Duration> layer_time;
};

}  // namespace fabricheck
