"""Tori, HyperX and Slim Flies. The tables are from an independent program, and NetworkX checks random shapes."""
import itertools
import random

import networkx as nx
import pytest

from graphs import exported, graph_of, with_role
from programs import refusal
from support import (GB, LINK, LOCKSTEP, US, answer, assert_holds, exactly, fat_tree, gaps, hyperx, invoke,
                     logged_result,
                     result, results, setting, slim_fly, torus)

NO_LATENCY = ["fabric.nic_latency=0ns", "fabric.switch.latency=0ns"]


@pytest.mark.parametrize("fabric, endpoints, switches, cables, diameter, mean", [
    (torus(4, 4, 4), 64, 0, 192, 6, 3.047619), (torus(4, 4, 8), 128, 0, 384, 8, 4.0314961),
    (torus(16, 16, 16), 4096, 0, 12288, 24, 12.00293), (torus(5, 3, 2), 30, 0, 90, 4, 2.4482759),
    (torus(8, 8, wrap=False), 64, 0, 112, 14, 5.3333333), (torus(4, 4, 8, twist=True), 128, 0, 384, 6, 3.4645669),
    (torus(4, 8, 8, twist=True), 256, 0, 768, 6, 4.3294118),
    (torus(8, 8, 16, twist=True), 1024, 0, 3072, 12, 6.9755621),
    (torus(4, 8, twist=True), 32, 0, 64, 4, 2.7096774), (hyperx([12, 8], 7), 672, 96, 864, 2, 1.8105263),
    (slim_fly(5), 200, 50, 175, 2, 1.8571429), (slim_fly(8), 768, 128, 768, 2, 1.9055118),
    (slim_fly(9), 1134, 162, 1053, 2, 1.9192547), (slim_fly(19), 10830, 722, 10469, 2, 1.9597781)])
def test_counts_and_distances(fabric, endpoints, switches, cables, diameter, mean):
    built = answer("build", fabric)
    assert built["counts_verdict"] == "match"
    for parts in (built["graph"], built["closed_form"]):
        assert_holds(parts, endpoints=endpoints, switches=switches, links=cables + parts["endpoint_links"])
    assert_holds(built["audit"], diameter=diameter, mean_distance=pytest.approx(mean, rel=1e-7))
    assert built["closed_form"]["diameter"] == diameter


@pytest.mark.parametrize("fabric, cables", [
    (torus(4, 4, 4), 32), (torus(4, 6, wrap=False), 4), (torus(5, 5), 12), (torus(4, 8, twist=True), 16),
    (hyperx([12, 8], 7), 192), (hyperx([4, 3], 9, links_per_pair=[1, 2]), 12), (slim_fly(3), 15), (slim_fly(5), 65),
    (slim_fly(19), 3439)])
def test_bisections(fabric, cables):
    built = answer("build", fabric)
    assert built["closed_form"]["bisection_gbps"] == built["audit"]["bisection_gbps"] == 400 * cables


def random_fabric(draw):
    sides = [draw.randint(1, 5) for _ in range(draw.randint(0, 2))] + [draw.randint(2, 5)]
    k = draw.randint(2, 5)
    return draw.choice([
        torus(*sides, wrap=draw.random() < 0.5),
        torus(*draw.sample([k, 2 * k, draw.choice([1, k, 2 * k])], 3), twist=True),
        hyperx(sides, draw.randint(1, 3), links_per_pair=[draw.randint(1, 2) for _ in sides]),
        slim_fly(draw.choice([3, 4, 7]), endpoints_per_switch=1)])


@pytest.mark.parametrize("seed", range(24))
def test_random_shapes_against_networkx(seed):
    fabric = random_fabric(random.Random(seed))
    graph, built = graph_of(fabric), answer("build", fabric)
    core = graph.subgraph(with_role(graph, "switch", "accelerator"))
    assert built["counts_verdict"] == "match" and built["graph"]["links"] == graph.number_of_edges()
    assert_holds(built["audit"], diameter=nx.diameter(core),
                 mean_distance=exactly(nx.average_shortest_path_length(core)))


def test_the_slim_fly_of_five_is_the_hoffman_singleton_graph():
    """It is the only graph of 50 vertices and degree 7 that has diameter 2."""
    graph = graph_of(slim_fly(5))
    core = nx.Graph(graph.subgraph(with_role(graph, "switch")))
    assert (len(core), {degree for _, degree in core.degree}, nx.diameter(core)) == (50, {7}, 2)


def test_a_router_in_an_accelerator_has_latency_but_no_price():
    prices = {"switch": 1000, "nic": 100, "copper": 1}
    assert_holds(answer("build", torus(4, 4, prices=prices))["graph"], cost=32, power_w=0)
    row, flows, _ = logged_result({**torus(8), "job": {"collective": "all-to-all"}}, "pairwise", 8000)
    hops = [len(flow["links"].split()) for flow in flows]
    assert [flow["latency_s"] for flow in flows] == exactly([US + 0.3 * US * (count + 1) for count in hops])
    assert_holds(row, alpha_s=exactly(2.5 * US), beta_Bps=LINK)


def test_static_routes_correct_the_dimensions_in_order_and_break_ties_by_parity():
    _, flows, _ = logged_result({**torus(4, 4), "job": {"collective": "all-to-all"}}, "direct", 1600)
    paths = {(flow["src"], flow["dst"]): flow["links"] for flow in flows}
    assert paths[0, 6] == "node0:1 node1:1 node2:3"
    assert paths[1, 15] == "node1:2 node0:2 node3:4"


@pytest.mark.parametrize("sides, algorithm, time", [
    ((8,), "bucket", 0.875), ((8,), "swing", 1.125), ((4, 4), "bucket", 0.46875), ((4, 4), "swing", 0.46875),
    ((8, 8), "bucket", 0.4921875), ((8, 8), "swing", 0.5390625), ((4, 4, 4), "bucket", 0.328125),
    ((4, 4, 4), "swing", 0.328125), ((4, 8), "bucket", 0.734375), ((3, 5), "bucket", 2 / 3)])
def test_all_reduce_times_in_units_of_the_buffer_on_one_cable(sides, algorithm, time):
    size = 2**11 * 3 * 5 * 1000
    row = result(torus(*sides), algorithm, size, LOCKSTEP, *NO_LATENCY)
    assert row["simulated_s"] == exactly(time * size / LINK)
    assert row["verdict"] == ("match" if len(set(sides)) == 1 else "explained")


@pytest.mark.parametrize("sides, ratio", [((64, 64), 1.1846154), ((16, 16, 16), 1.034188), ((8, 8, 8, 8), 1.007326)])
def test_swings_bandwidth_term_over_buckets(sides, ratio):
    swing, bucket = answer("size", torus(*sides), "job.algorithms=[swing, bucket]", "job.sizes=1GB",
                           *NO_LATENCY)["predictions"]
    assert swing["model_s"] / bucket["model_s"] == pytest.approx(ratio, rel=1e-6)


def test_the_formulas_count_each_steps_own_hops():
    def alpha(hops):
        return (1 + 0.3 * (hops + 1)) * US

    size = 256 * 1000
    assert_holds(result(torus(8, 8), "bucket", size), verdict="match",
                 simulated_s=exactly(28 * alpha(1) + 63 / 64 * size / 2 / LINK))
    swing = 2 * sum(alpha(hops) + hops * size / (4 * 2**(s + 1) * LINK) for s, hops in enumerate([1, 1, 1, 1, 3, 3]))
    assert_holds(result(torus(8, 8), "swing", size), verdict="match", simulated_s=exactly(swing))


def test_groups_along_one_dimension_are_rings_of_their_own():
    row = result(torus(4, 8), "bucket", 16 * 10**6, "job.groups={size: 8, stride: 4}", *NO_LATENCY)
    assert_holds(row, verdict="match", simulated_s=exactly(7 / 8 * 16e6 / LINK))


@pytest.mark.parametrize("algorithm", ["bucket", "swing"])
def test_off_a_torus_the_two_channels_share_the_port(algorithm):
    run = answer("run", fat_tree(8), f"job.algorithms={algorithm}", "job.sizes=16MB", *NO_LATENCY)
    assert_holds(run["results"][0], verdict="match", simulated_s=exactly(2 * 7 / 8 * 16e6 / LINK))
    assert "runs as on one ring" in str(run["findings"])


def test_a_users_algorithm_keeps_a_built_in_name_and_names_coordinates():
    rows = {"steps": "k0 - 1", "to": "r - x0 + mod(x0 + 1, k0)", "bytes": "m", "reduce": True}
    columns = {"steps": "k1 - 1", "to": "x0 + k0 * mod(x1 + 1, k1)", "bytes": "m", "reduce": True}
    own = {"Bucket": {"predicts": "(k0 + k1 - 2) * m / beta", "phases": [rows, columns]}}
    row = result({**torus(3, 5), "algorithms": own}, "bucket", GB, *NO_LATENCY)
    assert_holds(row, algorithm="Bucket", verdict="match", simulated_s=exactly(6 * GB / LINK))


def test_a_dead_cable_sends_a_ring_the_long_way_round():
    row = result(torus(5), "ring", 5 * 10**6, setting("faults", [{"cable": "node0:1"}]), LOCKSTEP)
    assert row["simulated_s"] == exactly(8 * (2.5 * US + 1e6 / LINK))
    slow = result(torus(5), "ring", 5 * 10**6, setting("faults", [{"cable": "node0:1", "capacity": 0.5}]), *NO_LATENCY)
    assert gaps(slow) == {"bandwidth": exactly(8e6 / LINK)}


@pytest.mark.parametrize("fabric, policy", itertools.product(
    [torus(3, 4), torus(2, 4, twist=True), hyperx([3, 2], 2, planes=2), slim_fly(3, endpoints_per_switch=1)],
    ["static", "ecmp", "adaptive", "valiant", "ugal"]))
def test_simgrid_agrees_beside_faults(fabric, policy):
    settings = [f"routing.policy={policy}", *["routing.per=flow"] * (policy not in ("static", "ecmp"))]
    rows = results(fabric, *settings, "simulation.engine=both", "faults=[{cables: 2}]", "job.sizes=1MB",
                   "job.algorithms=[bucket, rabenseifner]")
    assert len(rows) == 2 and all(row["verdict"] != "mismatch" for row in rows)


@pytest.mark.parametrize("fabric, words", [
    (torus(4, 6, twist=True), "sides of both k and 2k"), (torus(4, 8, twist=True, wrap=False), "none to twist"),
    (torus(1), "two accelerators or more"), (torus(4, planes=2), "one plane"), (slim_fly(6), "5 or 7 would be"),
    (torus(9000), "past the limit of 4,096"), (hyperx([4, 4], 4, switch={"ports": 8}), "that needs 10 ports"),
    (hyperx([4, 4], 1, links_per_pair=[1, 2, 3]), "one for each of fabric.dimensions"),
    ({**torus(3, 4), "job": {"algorithms": "swing"}}, "swing needs a power of two")])
def test_refusals(fabric, words):
    assert words in refusal(fabric)


def test_exports_of_accelerators_that_forward():
    assert dict(graph_of(torus(2, 3)).nodes(data="role")) == {f"node{i}": "accelerator" for i in range(6)}
    assert exported(torus(2, 3), "dot").count(" -- ") == 9
    for form in ("ibnetdiscover", "slurm"):
        assert "export it as graphml" in invoke("export", torus(2, 3), options=["--as", form, "-o", "-"],
                                                status=2).stderr
