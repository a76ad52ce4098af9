"""A HammingMesh: boards of 2 x 2 accelerators that forward, with a switch along each row and each column of them."""
import itertools

import networkx

import fabricheck

SIDE, BOARD = 8, 2

mesh = networkx.Graph()
for x, y in itertools.product(range(SIDE), repeat=2):
    mesh.add_node(f"gpu{y}-{x}", role="accelerator")
for line, place in itertools.product(range(SIDE), repeat=2):
    for switch, name in (f"row{line}", f"gpu{line}-{{}}"), (f"column{line}", f"gpu{{}}-{line}"):
        if place % BOARD in (0, BOARD - 1):
            mesh.add_edge(name.format(place), switch, medium="aoc")
        if place % BOARD > 0:
            mesh.add_edge(name.format(place - 1), name.format(place))

answer = fabricheck.run({"fabric": {"kind": "graph", "file": mesh}, "routing": {"policy": "adaptive"},
                         "workload": {"traffic": {"pattern": "uniform", "size": "1GB"}}})
print(f"uniform traffic: {answer.results.throughput[0]:.0%} of one cable's rate")
