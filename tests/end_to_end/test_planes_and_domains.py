"""Planes, scale-up domains that span servers, and changing rail."""
import random
from pathlib import Path

import networkx as nx
import pytest

from graphs import exported, graph_of
from support import (CONFIGS, FLOW, GB, GIB, LINK, MS, SUPERPOD, US, answer, assert_holds, dragonfly, exactly, fat_tree,
                     invoke, logged_result, rails, result, results, setting)

TWO_PLANES = rails(4, 2, 4, planes=2)
NVL72 = CONFIGS / "nvl72.yaml"
SCALE_UP = {"bandwidth": "450GB/s"}


def imported(experiment, **keys):
    Path("fabric.csv").write_text(exported(experiment, "cables"))
    return {"fabric": {"kind": "imported", "file": "fabric.csv", **keys}}


def test_two_planes_never_meet():
    built = answer("build", TWO_PLANES)
    assert_holds(built["graph"], leaf_switches=8, spine_switches=4, endpoints=16)
    assert (built["counts_verdict"], built["audit"]["bisection_gbps"]) == ("match", 8 * 400)
    graph = graph_of(TWO_PLANES)
    planes = sorted(nx.connected_components(graph), key=lambda plane: "leaf0" not in plane)
    for number, plane in enumerate(planes):
        assert plane == {*(f"leaf{4 * number + i}" for i in range(4)), *(f"spine{2 * number + i}" for i in range(2)),
                         *(f"node{server}.{port + number}" for server in range(4) for port in (0, 2))}
        assert {graph.nodes[name].get("plane", number) for name in plane} == {number}


@pytest.mark.parametrize("one", [fat_tree(16, 4), rails(4, 2, 4), dragonfly(3, 4, 2, 1, 2)])
def test_each_plane_carries_its_part_as_the_one_would(one):
    single = result(one, "rabenseifner", "1GiB", "job.placement=random")
    double = result(one, "rabenseifner", "2GiB", "job.placement=random", "fabric.planes=2")
    assert (double["simulated_s"], double["model_s"]) == (pytest.approx(single["simulated_s"]),
                                                          exactly(single["model_s"]))


@pytest.mark.parametrize("experiment", [fat_tree(16, 4, planes=2), dragonfly(3, 2, 1, 1, planes=2)])
def test_a_fault_moves_a_stripe_to_the_other_plane(experiment):
    pair = "job.placement={accelerators: [0, 5]}"
    intact = result(experiment, "recursive-doubling", "1GB", pair)
    broken = result(experiment, "recursive-doubling", "1GB", pair, "faults=[{cable: 'node0.1:1'}]")
    assert broken["simulated_s"] - intact["simulated_s"] == pytest.approx(GB / LINK / 2, rel=1e-4)


@pytest.mark.parametrize("experiment", [
    fat_tree(16, 4, planes=2), rails(16, 1, 4, spines="isolated", ports_per_accelerator=2)], ids=["planes", "rails"])
def test_live_ports_on_different_networks_do_not_meet(experiment):
    said = invoke("run", experiment, "job.placement={accelerators: [0, 15]}",
                  "faults=[{cable: 'node0.1:1'}, {cable: 'node15.0:1'}]", status=3).stderr
    assert "no live path" in said


@pytest.mark.parametrize("spines", ["shared", "isolated"])
def test_planes_can_be_imported(spines):
    designed = rails(4, 2, 4, planes=2, spines=spines, scale_up=SCALE_UP)
    expected = result(designed, "hierarchical-ring", "1GB")
    found = result(imported(designed, planes=2, scale_up=SCALE_UP), "hierarchical-ring", "1GB")
    assert_holds(found, ranks=8, model_s=exactly(expected["model_s"]), simulated_s=exactly(expected["simulated_s"]))


def test_the_load_map_keeps_the_planes_apart():
    (loads,) = answer("run", fat_tree(148, 8, tiers=3, planes=2, switch={"ports": 10}), FLOW, "job.algorithms=ring",
                      "job.sizes=8")["link_loads"]
    assert nx.number_connected_components(nx.Graph((edge["from"], edge["to"]) for edge in loads["edges"])) == 2


def test_eight_nvl72_racks():
    built = answer("build", NVL72)
    assert (built["graph"]["leaf_switches"], built["graph"]["spine_switches"],
            built["closed_form"]["spine_switches"]) == (20, 16, 9)
    by_hand = 2 * 71 * (1 * US + GIB / 72 / 900e9) + 2 * 7 * (1.9 * US + GIB / 576 / LINK)
    assert by_hand == pytest.approx(3.0435 * MS, rel=2e-5)
    assert result(NVL72, "hierarchical-ring", "1GiB")["model_s"] == exactly(by_hand)
    assert answer("size", NVL72)["predictions"][1]["model_s"] == exactly(by_hand)


def test_a_job_within_a_domain_uses_no_cable():
    row, _, links = logged_result(NVL72, "hierarchical-ring", 72_000_000, "job.ranks=72")
    assert_holds(row, simulated_s=exactly(2 * 71 * (1 * US + 1e6 / 900e9)), verdict="match")
    assert {link["tier"] for link in links} == {"scale-up"} and "domain0.scaleup" in {link["to"] for link in links}


@pytest.mark.parametrize("algorithm", ["hierarchical-ring", "multi-ring", "double-binary-tree"])
def test_on_one_switch_a_domain_is_like_a_large_server(algorithm):
    large = result(fat_tree(3, accelerators_per_server=8, scale_up=SCALE_UP), algorithm, "48MB")
    small = fat_tree(12, accelerators_per_server=2, scale_up={**SCALE_UP, "domain": 8})
    assert result(small, algorithm, "48MB") | {"bottleneck": ""} == large | {"bottleneck": ""}
    assert result(imported(small, scale_up={**SCALE_UP, "domain": 8}), algorithm,
                  "48MB")["simulated_s"] == large["simulated_s"]


def test_the_last_domain_may_be_short():
    short = fat_tree(5, accelerators_per_server=2, scale_up={**SCALE_UP, "domain": 4})
    assert result(short, "double-binary-tree", "1MB")["verdict"] != "mismatch"
    for command in ("size", "run"):
        said = invoke(command, short, "job.algorithms=hierarchical-ring", status=2).stderr
        assert all(words in said for words in ("scale-up domains", "node4 has 2", 'hosts: "node[0-3]"')), said


def test_spread_deals_whole_domains():
    tree = fat_tree(8, 8, tiers=2, scale_up={**SCALE_UP, "domain": 2})
    _, _, links = logged_result(tree, "ring", "1MB", "job.placement=spread", "job.ranks=4")
    assert {link["from"][:5] for link in links if link["from"].startswith("node")} == {"node0", "node1", "node4",
                                                                                       "node5"}


def test_claims_know_the_domains():
    formula = "2*(accelerators_per_domain-1)*(scale_up_alpha + m/accelerators_per_domain/scale_up_beta)" \
              " + 2*(domains-1)*(alpha + m/p/beta)"
    claim = {"predicts": "model_s", "algorithm": "hierarchical-ring", "formula": formula, "within": 1e-9}
    assert [check["holds"] for check in answer("size", NVL72, setting("claims.mine", claim))["claims"]] == [True, True]


def test_changing_rail_by_scale_up_makes_shared_spines_like_isolated_ones():
    job = [FLOW, "job.collective=all-to-all", "job.ranks=256", "routing.policy=ecmp"]
    shared, relayed, isolated = (result(SUPERPOD, "pairwise", "256MiB", *job, how)["simulated_s"] for how in (
        "routing.cross_rail=network", "routing.cross_rail=scale-up", "fabric.spines=isolated"))
    assert relayed == exactly(isolated) and shared > 2 * relayed


def test_the_relay_is_in_the_senders_server():
    racks = rails(4, 2, 4, scale_up={**SCALE_UP, "domain": 4})
    _, flows, _ = logged_result(racks, "recursive-doubling", 8, "job.placement={accelerators: [2, 5]}",
                                "routing.cross_rail=scale-up")
    (outward,) = (flow for flow in flows if int(flow["src"]) == 0)
    assert outward["links"].split()[:3] == ["node1.gpu0:1", "domain0.scaleup:4", "node1.1:1"]


@pytest.mark.parametrize("experiment, settings, words", [
    (NVL72, ["fabric.scale_up.domain=70"], ["fabric.scale_up.domain:", "68 or 72 would fit"]),
    (TWO_PLANES, ["fabric.ports_per_accelerator=3"], ["fabric.planes:", "ports_per_accelerator: 4 would fit"]),
    (TWO_PLANES, ["fabric.ports_per_server=1"], ["fabric.planes:", "ports_per_accelerator: 2 would fit"]),
    (TWO_PLANES, ["routing.cross_rail=scale-up"], ["routing.cross_rail:", "add fabric.scale_up"]),
    (NVL72, ["routing.cross_rail=network", "fabric.spines=isolated"], ["routing.cross_rail:", "isolated"]),
])
def test_refusals(experiment, settings, words):
    said = invoke("run", experiment, *settings, status=2).stderr
    assert all(word in said for word in words), said


@pytest.mark.parametrize("keys, words", [
    ({"planes": 2}, "cables join 'node0.0' and 'node0.1'"), ({"planes": 3}, "'node0' has 2 adapters"),
    ({"scale_up": {**SCALE_UP, "domain": 3}}, "it has 2 before 'node1', and 4 with it")])
def test_refusals_of_an_import(keys, words):
    assert words in invoke("size", imported(rails(4, 2, 4), **keys), status=2).stderr


def random_fabric(draw):
    speeds = ["100G", "200G", "400G", "800G"]
    each = draw.choice([1, 2])
    keys = {"planes": draw.randint(1, 3), "accelerators_per_server": each,
            "scale_up": {**SCALE_UP, "domain": each * draw.choice([1, 2, 3])}}
    if draw.random() < 0.3:
        return dragonfly(3, 0, 2, 2, "auto",
                         link_speed={tier: draw.choice(speeds) for tier in ("endpoint", "local", "global")},
                         group={"shape": "leaf-spine", "leaves": 2, "spines": 2, "links_per_pair": draw.randint(1, 2)},
                         **keys)
    keys.update(link_speed={tier: draw.choice(speeds) for tier in ("endpoint", "leaf_spine", "spine_core")}, tiers=3,
                leaf={"down": draw.randint(2, 4), "up": draw.randint(2, 3), "latency": "100ns"},
                spine={"down": draw.randint(2, 4), "up": draw.randint(2, 3)}, wiring=draw.choice(["even", "minimal"]))
    if draw.random() < 0.5:
        return fat_tree(12, **keys)
    return rails(12, keys.pop("accelerators_per_server"), spines=draw.choice(["shared", "isolated"]), **keys)


@pytest.mark.parametrize("seed", range(30))
def test_the_engines_agree_on_random_hardware(seed):
    draw = random.Random(seed)
    experiment = random_fabric(draw)
    policy = draw.choice(["static", "ecmp", "adaptive", "valiant", "ugal"])
    settings = ["simulation.engine=both", f"simulation.seed={seed}", "simulation.pacing=lockstep", "job.sizes=3MB",
                "job.placement=random", "job.algorithms=[rabenseifner, hierarchical-ring]", f"routing.policy={policy}",
                "routing.per=flow", "bound=true", "faults=[{cables: 2, capacity: 0.5}]",
                *["routing.cross_rail=scale-up"] * draw.randint(0, 1)]
    assert answer("build", experiment)["counts_verdict"] in ("match", "explained")
    assert all(row["verdict"] != "mismatch" for row in results(experiment, *settings))
