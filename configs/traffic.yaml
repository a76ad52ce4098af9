# Latency and throughput against load, on a Slim Fly of 200 endpoints.
fabric: {kind: slim-fly, q: 5}
routing: {policy: adaptive}
workload:
  traffic: {pattern: uniform, size: 256KiB, load: 30%, duration: 1ms}
sweep:
  routing.policy: [adaptive, valiant]
  workload.traffic.load: [10%, 20%, 30%, 40%]
