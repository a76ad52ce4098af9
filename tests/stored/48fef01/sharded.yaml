fabric: {kind: fat-tree, servers: 2, accelerators_per_server: 4, scale_up: {bandwidth: 450GB/s}}
workload:
  training: {model: {layers: 1, hidden: 1024}, sequence: 1024, batch: {global: 8}, zero: 3, flops: 400T}
sweep: {fabric.nic_latency: [1us, 2us]}
