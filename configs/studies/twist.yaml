# Uniform traffic on a torus of 4 x 4 x 8, as in an all-to-all. See docs/studies.md.
fabric: {kind: torus, dimensions: [4, 4, 8]}
workload:
  traffic: {pattern: uniform, size: 1GiB}
