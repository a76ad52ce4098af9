#include "collectives/workloads/training/layout.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "common/text.hpp"

namespace fabricheck {
namespace {

Bytes whole_bytes(double bytes) {
  if (bytes > real(max_bytes)) throw bad_key("workload.training", "a message is past the limit of 2^53 bytes");
  return static_cast<Bytes>(std::ceil(bytes));
}

// The few that are nearest to the value.
std::string divisors_near(Count value, Count whole) {
  std::vector<Count> divisors;
  for (Count low = 1; low * low <= whole; ++low) {
    if (whole % low != 0) continue;
    divisors.push_back(low);
    if (low * low != whole) divisors.push_back(whole / low);
  }
  constexpr std::size_t most_shown = 4;
  std::ranges::sort(divisors, {},
                    [value](Count one) { return std::pair(std::fabs(std::log(real(one) / real(value))), one); });
  divisors.resize(std::min(divisors.size(), most_shown));
  std::ranges::sort(divisors);
  std::vector<std::string> texts;
  for (const Count one : divisors) texts.push_back(std::to_string(one));
  const std::string last = texts.back();
  texts.pop_back();
  return texts.empty() ? last : join(texts, ", ") + " or " + last;
}

// `fitting` is a number whose divisors also meet the other rules for this key.
void require_divides(const std::string& key, Count value, Count whole, std::string_view what, Count fitting) {
  if (whole % value == 0) return;
  throw bad_fit("workload.training." + key, fmt::format("{} does not divide the {}; {} would", value,
                                                        whole == 1 ? fmt::format("number of {}, which is 1", what)
                                                                   : fmt::format("{} {}", whole, what),
                                                        divisors_near(value, fitting)));
}

// Returns the degree of the data axis.
Count require_degrees_fit(const TrainingSpec& spec, Count ranks) {
  const Count heads = spec.heads.value_or(0);
  const Count kv_heads = spec.kv_heads.value_or(heads);
  if (heads > 0) require_divides("model.kv_heads", kv_heads, heads, "heads", heads);
  const Count for_tensor = std::gcd(ranks, kv_heads);
  require_divides("parallel.tensor", spec.tensor, ranks, "ranks", for_tensor);
  require_divides("parallel.tensor", spec.tensor, kv_heads, kv_heads == heads ? "heads" : "heads of keys and values",
                  for_tensor);
  Count rest = ranks / spec.tensor;
  require_divides("parallel.context", spec.context, rest, "tensor groups", std::gcd(rest, spec.sequence));
  require_divides("parallel.context", spec.context, spec.sequence, "tokens of a sequence",
                  std::gcd(rest, spec.sequence));
  rest /= spec.context;
  require_divides("parallel.pipeline", spec.pipeline, rest, "ranks that tensor and context leave",
                  std::gcd(rest, spec.layers));
  require_divides("parallel.pipeline", spec.pipeline, spec.layers, "layers", std::gcd(rest, spec.layers));
  require_divides("parallel.interleave", spec.interleave, spec.layers / spec.pipeline, "layers of a stage",
                  spec.layers / spec.pipeline);
  const Count data = rest / spec.pipeline;
  if (spec.data.value_or(data) != data) {
    throw bad_fit("workload.training.parallel.data",
                  fmt::format("the other degrees leave {} of the {}; give that, or set workload.ranks", data,
                              counted(ranks, "rank")));
  }
  const Count for_expert = std::gcd(data * spec.context, spec.experts);
  require_divides("parallel.expert", spec.expert, data * spec.context,
                  spec.context > 1 ? "context- and data-parallel ranks" : "data-parallel ranks", for_expert);
  require_divides("parallel.expert", spec.expert, spec.experts, "experts of model.experts", for_expert);

  const bool is_interleaved = spec.interleave > 1;
  const Count unit = data * spec.micro_batch * (is_interleaved ? spec.pipeline : 1);
  if (spec.global_batch % unit == 0) return data;
  const Count below = spec.global_batch / unit * unit;
  throw bad_fit("workload.training.batch.global",
                fmt::format("{} is no multiple of {} data-parallel ranks x a micro-batch of {}{}; {}{} would be",
                            spec.global_batch, data, spec.micro_batch,
                            is_interleaved ? fmt::format(" x {} interleaved stages", spec.pipeline) : "",
                            below > 0 ? fmt::format("{} or ", below) : "", below + unit));
}

}  // namespace

TrainingLayout::TrainingLayout(const TrainingSpec& given, Count all_ranks)
    : spec(given),
      ranks(all_ranks),
      data(require_degrees_fit(given, all_ranks)),
      micro_batches(spec.global_batch / (data * spec.micro_batch)) {
  for (const auto& [axis, name] : ordered_axis_names) {
    if (std::ranges::count(spec.order, axis) == 0 && degree(axis) > 1)
      throw bad_key("workload.training.parallel.order",
                    fmt::format("it must list {}, whose degree is {}", name, degree(axis)));
  }
  const double h = real(spec.hidden), t = real(spec.tensor), top_k = real(spec.top_k);
  const double n = real(spec.micro_batch * spec.sequence / spec.context);
  const double kv_width = spec.kv_heads ? h * real(*spec.kv_heads) / real(spec.heads.value_or(1)) : h;
  activations = whole_bytes(2 * n * h);
  routed = whole_bytes(2 * n * h * top_k);
  keys_and_values = whole_bytes(4 * n * real(spec.context) * kv_width / t);
  dispatched = ceil_div(routed, spec.tensor);
  hop = ceil_div(activations, spec.tensor);

  attention_weights_ = 2 * h * (h + kv_width);
  feed_forward_weights_ = h * real(spec.ffn.value_or(4 * spec.hidden)) * (spec.is_gated ? 3 : 2);
  scores = 4 * n * h * real(spec.sequence) / t / (spec.is_causal ? 2 : 1);
  attention = 2 * attention_weights_ * n / t + scores;
  feed_forward = 2 * feed_forward_weights_ * top_k * n / t;
  output = 2 * n * h * real(spec.vocabulary) / t;
  const double seconds_of_one =
      spec.layer_time ? spec.layer_time->seconds / (attention + feed_forward) : 1 / spec.flops.value_or(1);
  for (double* const operations : {&scores, &attention, &feed_forward, &output}) *operations *= seconds_of_one;
}

Count TrainingLayout::degree(ParallelAxis axis) const {
  return std::array{spec.tensor, spec.context, spec.expert, data, spec.pipeline}.at(index(axis));
}

Count TrainingLayout::stride(ParallelAxis axis) const {
  Count faster = 1;
  for (auto other = spec.order.begin(); other != spec.order.end() && *other != axis; ++other) faster *= degree(*other);
  return faster;
}

Count TrainingLayout::size_of(GroupKind group) const {
  if (group == GroupKind::expert_data) return spec.expert > 1 ? data * spec.context / spec.expert : 1;
  return degree(axis_of(group)) * (group == GroupKind::data ? spec.context : 1);
}

std::vector<std::vector<Rank>> TrainingLayout::groups_of(GroupKind group) const {
  using enum ParallelAxis;
  const bool is_context_faster = stride(context) <= stride(ParallelAxis::data);
  const ParallelAxis faster = is_context_faster ? context : ParallelAxis::data,
                     slower = is_context_faster ? ParallelAxis::data : context;
  const auto offset_at = [&](Count place) {  // of the member at this place in a data group, from its first
    return place % degree(faster) * stride(faster) + place / degree(faster) * stride(slower);
  };
  std::vector<std::vector<Rank>> groups;
  std::vector<std::uint32_t> group_at(ranks);  // by first member
  for (Count rank = 0; rank < ranks; ++rank) {
    const auto offset = [&](ParallelAxis axis) { return rank / stride(axis) % degree(axis) * stride(axis); };
    const Count in_data_group = offset(ParallelAxis::data) + offset(context);

    // As in Megatron-LM, the context and data axes count as one for the experts.
    const Count place = offset(faster) / stride(faster) + offset(slower) / stride(slower) * degree(faster);
    const Count in_expert_group = place % spec.expert;
    const Count first =
        rank - std::array{offset(tensor), offset(context), in_data_group - offset_at(place - in_expert_group),
                          in_data_group, in_data_group - offset_at(in_expert_group)}
                   .at(index(group));
    if (first == rank) {
      group_at[rank] = narrow(groups.size());
      groups.emplace_back();
    }
    groups[group_at[first]].push_back(Rank{narrow(rank)});
  }
  return groups;
}

double TrainingLayout::weights(GroupKind group, Count layers, Count embeddings) const {
  const double of_experts = real(layers) * feed_forward_weights_ * real(spec.experts / spec.expert);
  const double of_rest =
      real(layers) * attention_weights_ + real(embeddings) * real(spec.hidden) * real(spec.vocabulary);
  if (group == GroupKind::expert_data) return (spec.expert > 1 ? of_experts : 0) / real(spec.tensor);
  return (of_rest + (spec.expert > 1 ? 0 : of_experts)) / real(spec.tensor);
}

Count TrainingLayout::embeddings_on(Count stage) const {
  return spec.vocabulary == 0 ? 0 : Count{stage == 0 ? 1U : 0U} + (stage + 1 == spec.pipeline ? 1 : 0);
}

Bytes gradient_bytes(double weights) { return whole_bytes(4 * weights); }
Bytes weight_bytes(double weights) { return whole_bytes(2 * weights); }

}  // namespace fabricheck
