# A job on a quarter of a cluster. Each of the 4 rails has four leaves of 12 servers, at 3:1. See docs/studies.md.
fabric:
  kind: rail-optimised
  servers: 48
  accelerators_per_server: 4
  spines: shared
  oversubscription: 3
  switch: {ports: 16}
  scale_up: {bandwidth: 450GB/s}
job:
  algorithms: ring
  sizes: 1.2GB
  ranks: 48
simulation:
  pacing: lockstep
