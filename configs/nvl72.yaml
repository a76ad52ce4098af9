# Eight GB200 NVL72 racks. Each is one scale-up domain: 18 servers of 4 GPUs, with a 400 Gb/s port for each GPU.
fabric:
  kind: rail-optimised
  servers: 144
  accelerators_per_server: 4
  spines: shared
  scale_up: {bandwidth: 900GB/s, domain: 72}
job:
  algorithms: [hierarchical-ring, multi-ring]
  sizes: [1MiB, 1GiB]
