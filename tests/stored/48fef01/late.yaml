fabric: {kind: fat-tree, servers: 2}
workload:
  training: {model: {layers: 1, hidden: 1024}, sequence: 1024, batch: {global: 4}, flops: 400T}
simulation: {engine: flow}
sweep: {fabric.accelerators_per_server: [1, 2]}
