# Two leaves of 4 uplinks, one of them cut, and a ring that crosses between the leaves at every hop.
# See docs/studies.md.
fabric:
  kind: fat-tree
  servers: 8
  tiers: 2
  nic_latency: 100ns
  switch: {ports: 8}
job:
  algorithms: ring
  sizes: 8GB
  placement: {accelerators: [0, 4, 1, 5, 2, 6, 3, 7]}
faults:
  - {cable: "leaf0:5"}
simulation:
  pacing: lockstep
