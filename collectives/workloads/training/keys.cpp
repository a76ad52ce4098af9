#include "collectives/workloads/training/keys.hpp"

namespace fabricheck {
namespace {

const KeyTable<TrainingSpec>& training_keys() {
  using Row = KeyOf<TrainingSpec>;
  using Spec = TrainingSpec;
  const auto count = [](const char* name, auto member, Count most, std::string_view meaning) {
    return Row(std::string("workload.training.") + name, takes::count, member, meaning).at_most(most);
  };
  constexpr Count few = 1U << 14U, many = 1U << 24U;
  // clang-format off
  static const KeyTable<Spec> table{"A training step", {
    Row("workload.training", KeyType::section, "One step of training a transformer").see("training.md"),
    Row("workload.training.model", KeyType::section, "A transformer"),
    count("model.layers", &Spec::layers, few, "Its layers").required(),
    count("model.hidden", &Spec::hidden, many, "Their width").required(),
    count("model.ffn", &Spec::ffn, many, "The inner width of the feed-forward block, or of one expert").otherwise("4 × `hidden`"),
    count("model.heads", &Spec::heads, many, "Attention heads").otherwise("any tensor degree fits"),
    count("model.kv_heads", &Spec::kv_heads, many, "Heads of keys and values").otherwise("`heads`")
        .must([](const Spec& spec) { return !spec.kv_heads || spec.heads; }, "this needs model.heads"),
    Row("workload.training.model.gated", takes::flag, &Spec::is_gated, "Whether the feed-forward block has three matrices, as SwiGLU does").by_default("false"),
    count("model.vocabulary", &Spec::vocabulary, many, "With 0 there is no embedding and no output layer").by_default("0").at_least(0),
    count("model.experts", &Spec::experts, many, "In each layer").by_default("1"),
    count("model.top_k", &Spec::top_k, many, "The experts that each token goes to").by_default("1")
        .must([](const Spec& spec) { return spec.top_k <= spec.experts; }, "this cannot be more than model.experts"),
    count("sequence", &Spec::sequence, 1U << 30U, "Tokens in a sequence").required(),
    Row("workload.training.batch", KeyType::section, "In sequences"),
    count("batch.global", &Spec::global_batch, many, "Of the whole step").required(),
    count("batch.micro", &Spec::micro_batch, many, "Of one pass").by_default("1"),
    Row("workload.training.parallel", KeyType::section, "The degree of each kind of parallelism"),
    count("parallel.tensor", &Spec::tensor, many, "Ranks that share each layer's matrices").by_default("1"),
    count("parallel.context", &Spec::context, many, "Ranks that share each sequence").by_default("1"),
    count("parallel.pipeline", &Spec::pipeline, many, "Stages").by_default("1"),
    count("parallel.interleave", &Spec::interleave, many, "Chunks of layers on each stage").by_default("1")
        .must([](const Spec& spec) { return spec.interleave == 1 || spec.pipeline > 1; }, "interleaving needs a pipeline of two stages or more"),
    count("parallel.data", &Spec::data, many, "Replicas of the model").otherwise("the rest of the ranks"),
    count("parallel.expert", &Spec::expert, many, "Consecutive data-parallel ranks that share the experts out").by_default("1"),
    Row("workload.training.parallel.order", ordered_axis_names, &Spec::order, "How the ranks are numbered, the fastest axis first; one of degree 1 may be left out")
        .otherwise("`tensor`, `context`, `data`, `pipeline`")
        .must([](const Spec& spec) { return std::set(spec.order.begin(), spec.order.end()).size() == spec.order.size(); }, "an axis is listed twice"),
    count("zero", &Spec::zero, 3, "The stage of ZeRO: 1 shards the optimiser's state, 2 also the gradients, and 3 also the weights").by_default("0").at_least(0),
    Row("workload.training.sequence_parallel", takes::flag, &Spec::is_sequence_parallel, "Whether the tensor axis gathers and scatters, where it would all-reduce")
        .by_default("true").must([](const Spec& spec) { return spec.is_sequence_parallel || spec.experts == 1 || spec.tensor == 1; },
                                 "experts with tensor parallelism need it, as they do in Megatron-LM"),
    Row("workload.training.causal", takes::flag, &Spec::is_causal, "Whether a causal mask halves the work of the attention scores").by_default("false"),
    Row("workload.training.recompute", recompute_names, &Spec::recompute, "What the backward pass computes again").by_default("none"),
    Row("workload.training.flops", takes::flops, &Spec::flops, "What a rank achieves while it computes; give this or `layer_time`").see("training.md#the-compute-rate"),
    Row("workload.training.layer_time", takes::duration, &Spec::layer_time, "Of one layer's forward pass for one micro-batch, without communication")
        .must([](const Spec& spec) { return !spec.layer_time || spec.recompute != Recompute::selective; },
              "this does not tell which part of a layer selective recomputation repeats; give flops instead")}};
  // clang-format on
  return table;
}

}  // namespace

KeySection training_section() { return training_keys().section(); }

TrainingSpec read_training(KeyReader& keys, const std::string& path) {
  const std::string training_path = path + ".training";
  TrainingSpec spec;
  keys.assume(training_path + ".parallel.order", {"tensor", "context", "data", "pipeline"});
  training_keys().read(keys, spec, path);
  if (keys.has(training_path + ".flops") == keys.has(training_path + ".layer_time"))
    keys.fail(training_path, "give one of flops and layer_time, as in flops: 400T; the compute rate has no default");
  return spec;
}

}  // namespace fabricheck
