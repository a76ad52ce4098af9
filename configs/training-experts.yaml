# One step of a mixture of experts, shaped like Mixtral 8x7B, on 256 GPUs. Tensor groups take half of a server, so each
# group of 8 experts spans four servers. The compute rate is an assumption.
fabric: {kind: rail-optimised, servers: 32, accelerators_per_server: 8, spines: shared, scale_up: {bandwidth: 450GB/s}}
routing: {policy: ecmp}
workload:
  training:
    model: {layers: 32, hidden: 4096, ffn: 14336, heads: 32, kv_heads: 8, gated: true, vocabulary: 32000,
            experts: 8, top_k: 2}
    sequence: 4096
    batch: {global: 128, micro: 1}
    parallel: {tensor: 4, expert: 8, pipeline: 4}
    zero: 1
    causal: true
    flops: 500T
