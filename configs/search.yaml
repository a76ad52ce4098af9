# The cheapest fabric for 4,096 GPUs that does an all-reduce of 1 GiB in 12 ms. The prices are made up.
#   fabricheck search configs/search.yaml --all --report front.html
fabric:
  kind: fat-tree
  accelerators: 4096
  accelerators_per_server: 8
  scale_up: {bandwidth: 450GB/s}
  prices:
    switch: 35000
    transceiver: {200G: 350, 400G: 600}
    fibre: 50
    copper: 150
    nic: {200G: 900, 400G: 1500}
  switch: {port_speed: 400G}
routing:
  policy: ecmp
job:
  algorithms: [hierarchical-ring, rabenseifner]
  sizes: 1GiB
sweep:
  design:
    tree: {fabric.kind: fat-tree}
    rails: {fabric.kind: rail-optimised, fabric.spines: shared}
    rail-only: {fabric.kind: rail-optimised, fabric.spines: isolated}
  fabric.link_speed: [200G, 400G]
  fabric.oversubscription: [1, 3, 7, 15]
  simulation.seed: [1, 2, 3]
search:
  minimise: cost
  subject_to: ["simulated_s <= 12ms", "power_w < 300kW"]
