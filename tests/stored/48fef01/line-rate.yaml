fabric: {kind: imported, file: cables.csv, scale_up: {bandwidth: 450GB/s}}
job: {algorithms: nccl, sizes: 1GB, ranks: 2}
nccl: {gpu: h100}
simulation: {engine: flow}
sweep: {simulation.seed: [1, 2, 3, 4]}
