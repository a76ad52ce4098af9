fabric: {kind: rail-optimised, servers: 2, accelerators_per_server: 4, spines: shared, tiers: 2, switch: {ports: 8}, oversubscription: 7, scale_up: {bandwidth: 450GB/s}}
workload:
  training: {model: {layers: 1, hidden: 1024, experts: 8}, sequence: 1024, batch: {global: 8}, parallel: {expert: 8}, flops: 400T}
sweep: {fabric.nic_latency: [1us, 2us]}
