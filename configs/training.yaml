# One step of a dense model of 175 billion weights, shaped like GPT-3, on 1,024 GPUs. The compute rate is an assumption.
fabric: {kind: rail-optimised, servers: 128, accelerators_per_server: 8, spines: shared, scale_up: {bandwidth: 450GB/s}}
routing: {policy: ecmp}
workload:
  training:
    model: {layers: 96, hidden: 12288, ffn: 49152, heads: 96, vocabulary: 51200}
    sequence: 2048
    batch: {global: 512, micro: 1}
    parallel: {tensor: 8, pipeline: 8, interleave: 3}
    zero: 1
    recompute: selective
    flops: 500T
