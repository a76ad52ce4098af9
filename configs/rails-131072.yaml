# A rail-optimised cluster of 131,072 GPUs: three tiers of 51.2 Tb/s switches, each 800G port broken out into two links.
fabric:
  kind: rail-optimised
  servers: 16384
  spines: shared
  link_speed: 400Gbps
  switch: {ports: 64, port_speed: 800Gbps}
  scale_up: {bandwidth: 450GB/s, latency: 1us}
job:
  algorithms: [ring, hierarchical-ring, rabenseifner, recursive-doubling]
  sizes: 1GiB
