# An all-reduce on half the servers of each leaf, while the other half all send to one of theirs. See docs/studies.md.
fabric:
  kind: fat-tree
  servers: 64
  switch: {ports: 16}
  leaf: {down: 8, up: 8}
  spine: {down: 8}
  packets: {preset: infiniband}
routing: {policy: ecmp}
job: {algorithms: ring, sizes: 32MiB, ranks: 32, placement: spread}
neighbours:
  - workload:
      traffic: {pattern: incast, size: 16MiB}
simulation: {engine: packet}
