#include "collectives/workloads/training/passes.hpp"

namespace fabricheck {
namespace {

using enum Collective;

class WorkList {
 public:
  explicit WorkList(const TrainingLayout& layout) : layout_(layout), spec_(layout.spec) {}

  void compute(double seconds) {
    if (work.empty() || work.back().group) work.emplace_back();
    work.back().seconds += seconds;
  }

  // Over both kinds of data-parallel group.
  void for_weights(Collective collective, Count layers, Count embeddings) {
    for (const GroupKind group : {GroupKind::data, GroupKind::expert_data}) {
      const double weights = layout_.weights(group, layers, embeddings);
      if (weights > 0)
        run(group, collective, collective == all_gather ? weight_bytes(weights) : gradient_bytes(weights));
    }
  }

  void fetch_weights(Count layers, Count embeddings) {
    if (spec_.zero == 3) for_weights(all_gather, layers, embeddings);
  }

  void forward() {
    enter_split(layout_.activations);
    run(GroupKind::context, all_gather, layout_.keys_and_values);
    compute(layout_.attention);
    leave_split(layout_.activations);
    feed_forward(false);
  }

  void backward() {
    if (spec_.recompute == Recompute::full) forward();
    feed_forward(true);
    enter_split(layout_.activations);
    if (spec_.recompute == Recompute::selective) {
      run(GroupKind::context, all_gather, layout_.keys_and_values);
      compute(layout_.scores);
    }
    run(GroupKind::context, all_gather, layout_.keys_and_values);
    compute(2 * layout_.attention);
    run(GroupKind::context, reduce_scatter, layout_.keys_and_values);
    enter_split(layout_.activations);  // the input, of which only a part was saved
    leave_split(layout_.activations);
  }

  std::vector<Work> work;

 private:
  void run(GroupKind group, Collective collective, Bytes size) {
    if (layout_.size_of(group) > 1) work.push_back({0, group, collective, size});
  }

  // The two ends of a block that is split along the tensor axis.
  void enter_split(Bytes size) {
    if (spec_.is_sequence_parallel) run(GroupKind::tensor, all_gather, size);
  }
  void leave_split(Bytes size) {
    run(GroupKind::tensor, spec_.is_sequence_parallel ? reduce_scatter : all_reduce, size);
  }

  // Experts save their whole input.
  void feed_forward(bool is_backward) {
    run(GroupKind::expert, all_to_all, layout_.dispatched);
    enter_split(layout_.routed);
    compute((is_backward ? 2 : 1) * layout_.feed_forward);
    if (is_backward && !layout_.has_experts()) enter_split(layout_.routed);
    leave_split(layout_.routed);
    run(GroupKind::expert, all_to_all, layout_.dispatched);
  }

  const TrainingLayout& layout_;
  const TrainingSpec& spec_;
};

}  // namespace

PassWork work_of_pass(const TrainingLayout& layout, Count stage, Count chunk, bool is_backward) {
  const TrainingSpec& spec = layout.spec;
  const Count layers = spec.layers / spec.pipeline / spec.interleave;
  const bool has_embedding = spec.vocabulary > 0 && stage == 0 && chunk == 0;
  const bool has_output = spec.vocabulary > 0 && stage + 1 == spec.pipeline && chunk + 1 == spec.interleave;
  WorkList list(layout);
  const auto add_end = [&](bool is_output) {
    if (!(is_output ? has_output : has_embedding)) return;
    list.fetch_weights(0, 1);
    if (is_output) list.compute((is_backward ? 2 : 1) * layout.output);
  };
  add_end(is_backward);
  for (Count layer = 0; layer < layers; ++layer) {
    list.fetch_weights(1, 0);
    is_backward ? list.backward() : list.forward();
  }
  add_end(!is_backward);

  WorkList after(layout);
  if (is_backward && spec.zero >= 2)
    after.for_weights(reduce_scatter, layers, Count{has_embedding ? 1U : 0U} + (has_output ? 1 : 0));
  return {std::move(list.work), std::move(after.work)};
}

std::vector<Work> closing_work(const TrainingLayout& layout, Count stage) {
  const TrainingSpec& spec = layout.spec;
  WorkList list(layout);
  const auto add = [&](Collective collective) {
    list.for_weights(collective, spec.layers / spec.pipeline, layout.embeddings_on(stage));
  };
  if (spec.zero <= 1) add(spec.zero == 0 ? all_reduce : reduce_scatter);
  if (spec.zero == 1 || spec.zero == 2) add(all_gather);
  return std::move(list.work);
}

}  // namespace fabricheck
