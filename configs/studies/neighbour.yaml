# Two jobs on two leaves of 3 servers and 1 uplink. See docs/studies.md.
fabric:
  kind: fat-tree
  servers: 6
  tiers: 2
  oversubscription: 3
  nic_latency: 100ns
  switch: {ports: 4}
job:
  algorithms: ring
  sizes: 1GB
  placement: {accelerators: [0, 3]}
neighbours:
  - {placement: {accelerators: [1, 4]}, algorithm: ring, size: 1GB}
