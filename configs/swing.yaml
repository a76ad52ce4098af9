# Swing (De Sensi and others, NSDI 2024), written as formulas. In step s even ranks go forward, and odd ones back, by
# 1, -1, 3, -5, 11, ... So partners stay nearer than Rabenseifner's, but some cross between leaves from the start.
fabric: {kind: fat-tree, servers: 256, switch: {ports: 32}, oversubscription: 3}
algorithms:
  swing:
    requires: "p == 2^lg"
    predicts: "2*lg*alpha + 2*(p-1)/p*m/beta + (p-1)/p*m*gamma"
    phases:
      - {steps: lg, to: "mod(r + (-1)^r * sum(i, 0, s, (-2)^i), p)", bytes: "m/2^(s+1)", reduce: true}
      - reverse
job: {algorithms: [swing, rabenseifner], sizes: [4KiB, 1MiB, 256MiB]}
