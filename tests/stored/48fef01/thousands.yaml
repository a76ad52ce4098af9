fabric: {kind: fat-tree, servers: 2}
job: {algorithms: ring, sizes: 1MB}
simulation: {engine: flow}
sweep: {fabric.switch.power: {from: 1.500kW, to: 3kW, factor: 2}}
