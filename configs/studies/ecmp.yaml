# A non-blocking tree and a ring that leaves its leaf at every hop, so any loss is the hash's. See docs/studies.md.
fabric:
  kind: fat-tree
  servers: 32
  switch: {ports: 8}
routing:
  policy: ecmp
job:
  algorithms: ring
  sizes: 1.6GB
  placement: spread
simulation:
  pacing: lockstep
