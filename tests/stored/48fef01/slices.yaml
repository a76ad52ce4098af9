fabric: {kind: fat-tree, servers: 3}
algorithms: {own: {file: chain.xml}}
job: {collective: broadcast, algorithms: own, sizes: 1GB}
simulation: {engine: flow}
sweep: {simulation.seed: [1, 2]}
