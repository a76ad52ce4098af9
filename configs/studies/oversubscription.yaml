# Four leaves of 12 servers. With 4 uplinks each they are 3:1. See docs/studies.md.
fabric:
  kind: fat-tree
  servers: 48
  tiers: 2
  oversubscription: 3
  switch: {ports: 16}
job:
  algorithms: ring
  sizes: 1.2GB
simulation:
  pacing: lockstep
