fabric: {kind: fat-tree, servers: 2, accelerators_per_server: 2, scale_up: {bandwidth: 450G}}
job: {algorithms: ring, sizes: [1MB, 1GB]}
claims: {mine: {predicts: simulated_s, formula: m/beta, within: 1}}
simulation: {engine: flow}
sweep:
  fabric.scale_up.bandwidth: {from: 100G, to: 200G, factor: 2}
  simulation.tolerance: {from: 1, to: 2, step: 1}
figures: [{name: time, x: size_bytes, y: busbw_GBps}]
