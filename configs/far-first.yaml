# Rabenseifner's all-reduce with its largest messages to the furthest ranks. It has the same formula as the built-in
# one, which sends them to the nearest, and on an oversubscribed tree a very different time.
fabric: {kind: fat-tree, servers: 256, switch: {ports: 32}, oversubscription: 3}
algorithms:
  far-first:
    requires: "p == 2^lg"
    predicts: "2*lg*alpha + 2*(p-1)/p*m/beta + (p-1)/p*m*gamma"
    phases:
      - {steps: lg, to: "xor(r, p/2^(s+1))", bytes: "m/2^(s+1)", reduce: true}
      - reverse
job: {algorithms: [far-first, rabenseifner], sizes: [4KiB, 1MiB, 256MiB]}
