"""A Jellyfish: switches that are cabled at random. It shows how much the routing matters on one."""
import networkx

import fabricheck

switches = networkx.random_regular_graph(8, 50, seed=1)
experiment = {"fabric": {"kind": "graph", "file": switches, "endpoints_per_switch": 4},
              "workload": {"traffic": {"pattern": "permutation", "size": "1GB"}}}

for policy in ("static", "ecmp", "adaptive", "ugal"):
    row = fabricheck.run(experiment, set={"routing.policy": policy}).results.iloc[0]
    print(f"{policy}: {row.throughput:.0%} of the line rate")
