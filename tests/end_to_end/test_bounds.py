"""Bounds against an independent program's values, enumeration and linear programs, and with every other feature."""
import itertools
import random
from pathlib import Path

import networkx
import numpy
import pytest
from pytest import approx
from scipy.optimize import linprog

from programs import goal, msccl_ring, refusal, row_of, with_file
from support import (GB, LINK, answer, dragonfly, exactly, fat_tree, hyperx, invoke, one_switch, rails, results,
                     setting,
                     slim_fly, torus, traffic)
from sweeps import column, sweep

BOUND = "bound=true"
ALGORITHM = {"all-gather": "ring", "reduce-scatter": "ring", "broadcast": "binomial", "reduce": "binomial",
             "all-reduce": "ring", "all-to-all": "pairwise"}


def bound_of(experiment, collective=None, *settings):
    """The prediction of `size`, for a size of what a link carries in a second."""
    job = {"job": {**experiment.get("job", {}), "collective": collective, "algorithms": ALGORITHM[collective],
                   "sizes": int(LINK)}} if collective else {}
    return answer("size", {**experiment, **job, "bound": {"gap": 0.001}}, *settings)["predictions"][0]


def assert_holds_the_optimum(row, optimum, gap=0.001):
    assert row["bound_s"] <= optimum * (1 + 1e-7) and optimum * (1 - 1e-7) <= row["bound_upper_s"]
    assert row["bound_upper_s"] <= row["bound_s"] * (1 + gap) * (1 + 1e-9)


def two_tiers(leaves, down, up, **keys):
    return fat_tree(leaves * down, tiers=2, leaf={"down": down, "up": up}, **keys)


HALF_CABLE = {**one_switch(8), "faults": [{"cable": "node0.0:1", "capacity": 0.5}]}
TWO_DEAD = {**torus(4, 4), "faults": [{"cable": "node0:1"}, {"cable": "node0:3"}]}


@pytest.mark.parametrize("fabric, gather, broadcast, reduce, to_all", [
    (one_switch(8), 0.875, 1, 1.75, 0.875), (HALF_CABLE, 1.75, 2, 2, 1.75),
    (fat_tree(2, accelerators_per_server=8, scale_up={"bandwidth": "600GB/s"}), 0.072115385, 0.125, 0.14423077, 0.5),
    (two_tiers(4, 4, 1), 0.9375, 1, 1.875, 3),
    (rails(8, 2, tiers=2, leaf={"down": 4, "up": 1}, scale_up={"bandwidth": "450GB/s"}), 0.4375, 0.5, 0.875, 2),
    (torus(4, 4), 0.234375, 0.25, 0.46875, 0.5), (TWO_DEAD, 0.46875, 0.5, 0.5, 0.57142857),
    (torus(4, 4, wrap=False), 0.46875, 0.5, 0.625, 1)])
def test_the_values_of_max_flows_and_tree_packing(fabric, gather, broadcast, reduce, to_all):
    for collective, expected in [("all-gather", gather), ("reduce-scatter", gather), ("broadcast", broadcast),
                                 ("reduce", broadcast), ("all-reduce", reduce)]:
        row = bound_of(fabric, collective)
        assert (row["bound_s"], row["bound_upper_s"]) == (approx(expected, rel=1e-7), None)
    assert_holds_the_optimum(bound_of(fabric, "all-to-all"), to_all)


@pytest.mark.parametrize("fabric, optimum", [
    (torus(4, 4, 4), 0.5), (torus(4, 4, 8), 1), (torus(4, 4, 8, twist=True), 0.57291667), (torus(4, 8, 8), 1),
    (torus(4, 8, 8, twist=True), 0.71875), (slim_fly(7), 1.1632653), (slim_fly(11), 1.1528926)])
def test_all_to_all_on_direct_networks(fabric, optimum):
    assert_holds_the_optimum(bound_of(fabric, "all-to-all"), optimum)


SMALL, LARGE = dragonfly(9, 4, 2, 2), dragonfly(33, 8, 4, 4)


@pytest.mark.parametrize("fabric, pattern, by, throughput", [
    (torus(8, 8), "uniform", None, 1), (torus(8, 8), "tornado", None, 0.53333333),
    (torus(8, 8), "bit-complement", None, 0.5), (torus(8, 8), "transpose", None, 0.90909091),
    (torus(8, 8), "bit-reverse", None, 0.95238095), (torus(8, 8), "incast", None, 0.063492063),
    (torus(8, 8, wrap=False), "uniform", None, 0.5), (torus(8, 8, wrap=False), "transpose", None, 0.45454545),
    (hyperx([4, 4], 4), "uniform", None, 1), (hyperx([4, 4], 4), "shift", 16, 0.5),
    (slim_fly(5), "uniform", None, 0.96153846), (slim_fly(5), "shift", 4, 0.59276316),
    (two_tiers(8, 6, 2), "uniform", None, 0.38095238), (two_tiers(8, 6, 2), "shift", 6, 0.33333333),
    (SMALL, "uniform", None, 1.0140845), (SMALL, "group-shift", 1, 0.5625), (SMALL, "group-shift", 2, 0.5625),
    (LARGE, "uniform", None, 1.0009479), (LARGE, "group-shift", 1, 0.515625), (LARGE, "group-shift", 4, 0.515625)])
def test_the_optimal_throughput_of_a_pattern(fabric, pattern, by, throughput):
    experiment = traffic(fabric, pattern=pattern, size=int(LINK), **({"by": by} if by else {}))
    assert_holds_the_optimum(bound_of(experiment), 1 / throughput)


def random_graph(seed):
    """Up to 8 vertices that all forward, of which some have ranks. Capacities are in links."""
    draw = random.Random(seed)
    graph = networkx.connected_watts_strogatz_graph(draw.randint(5, 8), draw.choice([2, 4]), 0.5, seed=seed)
    for edge in graph.edges:
        graph.edges[edge]["capacity"] = draw.choice([0.25, 1, 1, 2, 7])
    Path("graph.txt").write_text("".join(f"{a} {b} {400 * own}\n" for a, b, own in graph.edges(data="capacity")))
    ranks = draw.sample(sorted(graph), draw.randint(2, min(6, len(graph))))
    return graph, ranks, {"fabric": {"kind": "graph", "file": "graph.txt", "hosts_forward": True},
                          "job": {"placement": {"accelerators": ranks}}}


def partitions(items):
    for rest in partitions(items[1:]) if items else ():
        yield [[items[0]], *rest]
        yield from ([*rest[:i], [items[0], *part], *rest[i + 1:]] for i, part in enumerate(rest))
    if not items:
        yield []


@pytest.mark.parametrize("seed", range(40))
def test_cuts_against_every_subset_and_partition(seed):
    graph, ranks, experiment = random_graph(seed)
    least = {}  # the cut round each set of ranks
    for size in range(1, len(graph)):
        for side in itertools.combinations(graph, size):
            inside = frozenset(side) & frozenset(ranks)
            if 0 < len(inside) < len(ranks):
                least[inside] = min(least.get(inside, numpy.inf), networkx.cut_size(graph, side, weight="capacity"))
    expected = {"all-gather": max(len(inside) / len(ranks) / cut for inside, cut in least.items()),
                "broadcast": 1 / min(least.values()),
                "all-reduce": max(2 * (len(parts) - 1) / sum(least[frozenset(part)] for part in parts)
                                  for parts in partitions(ranks) if len(parts) > 1)}
    assert {name: bound_of(experiment, name)["bound_s"] for name in expected} == exactly(expected)


def least_time(graph, demands):
    """A flow for each source on each arc, and then the time."""
    arcs = list(graph.to_directed().edges(data="capacity"))
    sources = sorted({source for source, _ in demands})
    incidence = numpy.array([[(head == vertex) - (tail == vertex) for tail, head, _ in arcs] for vertex in graph])
    balances = numpy.kron(numpy.eye(len(sources)), incidence)
    needs = [demands.get((source, vertex), 0) - (vertex == source) * sum(
        amount for (sender, _), amount in demands.items() if sender == source) for source in sources
             for vertex in graph]
    loads = numpy.hstack([numpy.eye(len(arcs))] * len(sources) + [[[-capacity] for _, _, capacity in arcs]])
    return linprog([0] * balances.shape[1] + [1], loads, [0] * len(arcs),
                   numpy.hstack([balances, numpy.zeros((len(balances), 1))]), needs).fun


@pytest.mark.parametrize("seed", range(40))
def test_matrices_against_a_linear_program(seed):
    graph, ranks, experiment = random_graph(seed)
    uniform = dict.fromkeys(itertools.permutations(ranks, 2), 1 / len(ranks))
    assert_holds_the_optimum(bound_of(experiment, "all-to-all"), least_time(graph, uniform))
    draw = random.Random(seed)
    demands = {tuple(draw.sample(sorted(graph), 2)): draw.choice([1, 2, 10]) for _ in range(8)}
    Path("m.csv").write_text("src,dst,bytes\n" + "".join(f"{a},{b},{n * int(LINK)}\n" for (a, b), n in demands.items()))
    assert_holds_the_optimum(bound_of(traffic({"fabric": experiment["fabric"]}, file="m.csv")),
                             least_time(graph, demands))


def test_switches_that_reduce_have_a_bound_of_their_own():
    ring, in_network = results(one_switch(8), BOUND, "job.algorithms=[ring, in-network]", "job.sizes=50GB")
    assert (ring["bound_s"], in_network["bound_s"]) == exactly((1.75, 1))
    assert (ring["bound_ratio"], in_network["bound_ratio"]) == approx((1, 1), rel=1e-4)


def test_nccl_has_the_bound_of_what_it_runs():
    """NVLS sends each byte once, and a ring 2 x 7/8 times."""
    server = {**fat_tree(1, accelerators_per_server=8, scale_up={"bandwidth": "450GB/s"}), "nccl": {"gpu": "h100"}}
    rows = results(server, BOUND, "job.algorithms=nccl", "job.sizes={from: 1KiB, to: 16GiB, factor: 4}")
    assert {row["nccl_algorithm"] for row in rows} >= {"nvls", "ring"}
    for row in rows:
        assert row["bound_s"] == exactly(row["size_bytes"] / 500e9 * (1 if row["nccl_algorithm"] == "nvls" else 1.75))


@pytest.mark.parametrize("experiment, collective, seconds, cut", [
    (HALF_CABLE, "broadcast", 2, "the ports of node0 (25 GB/s)"),
    (two_tiers(4, 4, 1), "all-to-all", 3, "the uplinks of leaf0 (50 GB/s)"),
    (one_switch(8), "all-reduce", 1.75, "8 cuts together, among them the ports of node0 (50 GB/s)"),
    (fat_tree(8, 8, ports_per_accelerator=2, planes=2, efficiency=0.5), "broadcast", 1, "the ports of node0 (50 GB/s)"),
    (fat_tree(2, accelerators_per_server=4, ports_per_server=2, scale_up={"bandwidth": "450GB/s"}), "broadcast", 0.5,
     "the ports of node1 (100 GB/s)"),
    (dragonfly(3, 2, 4, 1, link_speed={"endpoint": "400G", "global": "100G"}), "broadcast", 2,
     "the global cables of group g1 (25 GB/s)"),
    (slim_fly(5), "all-to-all", 1.04, "links, taken together"),
    # Four groups of two each send half their buffer over a leaf's one uplink. Their cuts do not add up.
    ({**two_tiers(2, 4, 1), "job": {"groups": {"size": 2, "stride": 4}}}, "all-to-all", 2, "the uplinks of leaf0"),
    ({**two_tiers(2, 4, 1), "job": {"groups": {"size": 2, "stride": 4}}}, "all-gather", 0.5, "the ports of")])
def test_the_cut_is_named(experiment, collective, seconds, cut):
    row = bound_of(experiment, collective)
    assert cut in row["bound_cut"] and row["bound_s"] == approx(seconds, rel=1e-3)


def test_programs():
    fan = goal([f"send {GB}b to 1", f"send {GB}b to 2 nic 1"], [f"recv {GB}b from 0"],
               [f"recv {GB}b from 0"])["workload"]
    row = row_of({**one_switch(3), "workload": fan}, BOUND)
    assert (row["bound_s"], row["bound_upper_s"]) == exactly((0.04, 0.04))
    assert row_of(with_file(msccl_ring(4), 4), BOUND)["bound_s"] == exactly(1.5 * 8e6 / 1e9)
    # Two layers of 2 million weights have 16 MB of gradients.
    step = {"model": {"layers": 2, "hidden": 500, "ffn": 1000}, "sequence": 8, "batch": {"global": 4},
            "layer_time": "1ms"}
    row = row_of({**one_switch(4), "workload": {"training": step}}, BOUND)
    assert (row["bound_s"], row["bound_upper_s"]) == (exactly(1.5 * 16e6 / LINK), None)
    idle = row_of({**one_switch(2), "workload": goal(["calc 1000"], ["calc 1000"])["workload"]}, BOUND)
    assert (idle["bound_s"], idle["bound_ratio"], idle["bound_cut"]) == (0, None, None)


@pytest.mark.parametrize("engine", ["flow", "simgrid", "packet"])
def test_a_time_below_the_bound_is_a_mismatch(engine):
    """Each rank sends enough, but almost nothing leaves its leaf."""
    phases = [{"steps": 1, "to": f"xor(r, {bit})", "bytes": size, "reduce": True} for bit,
              size in [(1, "2*m"), (2, "1")]]
    cheat = {**two_tiers(2, 2, 1), "algorithms": {"cheat": {"predicts": "m/beta", "phases": phases}},
             "job": {"algorithms": "cheat", "sizes": "1MB"}, "faults": [{"cables": 2, "capacity": 0.1}],
             "simulation": {"engine": engine}}
    assert row_of(cheat)["verdict"] == "explained"
    assert "nothing can take less than" in invoke("run", cheat, BOUND, status=1).stdout


@pytest.mark.parametrize("experiment, algorithm, advice", [
    (fat_tree(64, 16), "ring", "No other algorithm"),
    (fat_tree(64, 16), "recursive-doubling", "Mend the algorithm"),
    ({**fat_tree(64, 16), "routing": {"policy": "ecmp"}, "job": {"placement": "random"}}, "ring",
     "Mend the routing: with `adaptive`"),
    (HALF_CABLE, "double-binary-tree", "Mend the network"),
    ({**two_tiers(8, 8, 1), "job": {"placement": "spread"}}, "ring", "Mend the algorithm or the placement")])
def test_what_to_mend(experiment, algorithm, advice):
    assert advice in str(answer("run", experiment, BOUND, f"job.algorithms={algorithm}",
                                "job.sizes=1GB")["explanations"])


@pytest.mark.parametrize("change, words", [
    ("faults=[{rank: 1, delay: 1s}]", "The largest cost is the gap term `late`"),
    ("job.reduce_rate=10GB/s", "with its latencies and its reducing"),
    ("job.groups={size: 2, stride: 16}", "the links that the groups share")])
def test_the_advice_names_what_the_bound_leaves_out(change, words):
    run = answer("run", two_tiers(4, 8, 1), BOUND, "job.algorithms=ring", "job.sizes=1GB", "routing.policy=adaptive",
                 change)
    assert words in str(run["explanations"])


def test_a_step_under_nccl_without_nvls_has_the_bound_of_rings():
    step = {"model": {"layers": 2, "hidden": 500, "ffn": 1000}, "sequence": 8, "batch": {"global": 16},
            "layer_time": "1ms"}
    experiment = {**rails(2, 8, scale_up={"bandwidth": "300GB/s"}), "nccl": {"gpu": "a100"},
                  "workload": {"training": step}}
    ring, nccl = (row_of(experiment, BOUND, f"workload.algorithms.all-reduce={name}") for name in ("ring", "nccl"))
    assert nccl["bound_s"] == ring["bound_s"] == exactly(2 * 15 / 16 * 16e6 / 350e9)


def test_traffic_is_told_what_the_best_routing_takes():
    run = answer("run", traffic(SMALL, pattern="group-shift", size="9GB"), BOUND)
    assert "Mend the routing: the best one carries these messages in 32" in str(run["explanations"])


def test_sweeps_and_claims():
    experiment = {**one_switch(4), "job": {"algorithms": "ring", "sizes": ["1GB", "2GB"]}, "bound": True,
                  "claims": {"textbook": {"predicts": "bound_s", "formula": "2*(p-1)/p*m/beta", "within": "0.1%"}}}
    assert [claim["holds"] for claim in answer("size", experiment)["claims"]] == [True, True]
    assert "the bound is set by 4 cuts together" in invoke("size", experiment).stdout
    sweep({**experiment, "sweep": {"fabric.servers": [2, 4]}})
    assert column("bound_s") == exactly([0.02, 0.04, 0.03, 0.06])
    assert "bound_s" not in row_of(one_switch(4), "job.algorithms=ring", "job.sizes=8", "bound=false")


def test_refusals():
    assert "bound: traffic under a load" in refusal(traffic(one_switch(4), pattern="shift", size=8, load=0.1,
                                                            duration="1ms"), BOUND)
    assert "bound.gap: " in refusal(one_switch(4), "bound={gap: 5}")
    dead = setting("faults", [{"cable": "node0.0:1"}])
    for collective in ("all-reduce", "all-gather", "broadcast", "all-to-all"):
        assert "no live path" in invoke("size", one_switch(4), BOUND, dead, f"job.collective={collective}",
                                        status=3).stderr
