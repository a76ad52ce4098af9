"""Two fat trees 1,000 km apart, with one long link between each pair of spines."""
import networkx

import fabricheck

site = fabricheck.graph({"fabric": {"kind": "fat-tree", "servers": 32, "switch": {"ports": 8}, "tiers": 2}})
both = networkx.MultiGraph()
for name in ("east", "west"):
    for node, attributes in site.nodes(data=True):
        both.add_node(f"{name}-{node}", role=attributes["role"])
    both.add_edges_from((f"{name}-{a}", f"{name}-{b}") for a, b in site.edges())
for spine in (node for node, role in site.nodes(data="role") if role == "spine"):
    both.add_edge(f"east-{spine}", f"west-{spine}", speed_gbps=100, latency="5ms")

answer = fabricheck.run({"fabric": {"kind": "graph", "file": both}, "job": {"sizes": "1GB"}})
for row in answer.results.itertuples():
    print(f"{row.algorithm}: {row.simulated_s:.3f} s")
