# A slice of 4 x 4 x 8 accelerators that forward, as in a TPU v4 pod. `--set fabric.twist=true` twists it.
fabric: {kind: torus, dimensions: [4, 4, 8], link_speed: 50GB/s}
job: {algorithms: [ring, bucket, swing], sizes: [96KiB, 768MiB]}
