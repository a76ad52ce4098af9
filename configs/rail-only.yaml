# 16,384 GPUs on eight rails that no switch joins. A flow changes rail over the scale-up links of its sender's server.
fabric:
  kind: rail-optimised
  servers: 2048
  spines: isolated
  scale_up: {bandwidth: 450GB/s}
job:
  algorithms: [hierarchical-ring, rabenseifner]
  sizes: [1MiB, 1GiB]
