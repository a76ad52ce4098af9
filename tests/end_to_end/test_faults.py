"""Dead and slow cables and switches, and late ranks."""
import os
import re

import pytest

from graphs import Wiring
from reference import assert_agrees, path_of
from support import (FLOW, MS, STUDIES, US, answer, dragonfly, exactly, fat_tree, gaps, invoke, logged_result,
                     one_switch, rails, result, setting)

TWO_LEAVES = STUDIES / "failed-cables.yaml"  # an 8 GB ring of 14 steps, with four flows each way between the leaves
SCALE_UP = {"bandwidth": "450GB/s"}
FAMILIES = {
    "two tiers": fat_tree(16, 8),
    "three tiers": fat_tree(24, 6, tiers=3),
    "minimal wiring": fat_tree(15, 8, tiers=2, wiring="minimal"),
    "shared rails": rails(8, 2, 8, scale_up=SCALE_UP),
    "isolated rails": rails(8, 2, 8, tiers=2, spines="isolated", scale_up=SCALE_UP),
    "all-to-all": dragonfly(5, 3, 1, 3, 2),
    "grid": dragonfly(4, 4, 1, 2, 2, group={"shape": "grid", "rows": 2, "columns": 2}),
    "leaf-spine": dragonfly(4, 4, 2, 3, 2, group={"shape": "leaf-spine", "leaves": 2, "spines": 2}),
}
DRAGONFLIES = ["all-to-all", "grid", "leaf-spine"]


def faults(*items):
    return setting("faults", items)


def hit(experiment, *settings):
    """The names that the findings give, for each fault."""
    findings = answer("run", experiment, "job={algorithms: ring, sizes: 1KB, ranks: 1}", FLOW, *settings)["findings"]
    return [finding.split(": ")[2].split(", ") for finding in findings if finding.startswith("fault: ")]


def routes(flows):
    return {(flow["step"], flow["src"], flow["dst"]): path_of(flow) for flow in flows}


@pytest.mark.parametrize("settings, step", [
    (["faults=null"], 20 * MS),
    (["routing.policy=spray"], 20 * MS * 4 / 3),  # four flows on three cables
    (["simulation.engine=both"], 40 * MS),  # two flows on one
    (["faults.0.cable=spine0:1"], 40 * MS),  # the same cable, by its other end
    (["faults.0.capacity=0.25"], 80 * MS),
    (["faults.0.capacity=1"], 20 * MS),
    ([faults(*2 * [{"cable": "leaf0:5", "capacity": 0.5}])], 80 * MS),
    ([faults({"switch": "spine0", "capacity": "80%"})], 25 * MS),
])
def test_one_uplink(settings, step):
    assert result(TWO_LEAVES, "ring", "8GB", *settings)["simulated_s"] == exactly(14 * (step + US))


def test_a_dead_choice_falls_to_the_same_index_among_the_live():
    # Positions 0 to 3 usually take ports 5 to 8. Of the live 5 and 7, position 1 takes the second, as does 3.
    _, flows, _ = logged_result(TWO_LEAVES, "ring", "8MB", faults({"cable": "leaf0:6"}, {"cable": "leaf0:8"}))
    uplinks = {flow["src"]: flow["links"].split()[1] for flow in flows if flow["src"] % 2 == 0}
    assert uplinks == {0: "leaf0:5", 2: "leaf0:7", 4: "leaf0:7", 6: "leaf0:7"}


@pytest.mark.parametrize("family, policy", [
    *((family, policy) for family in FAMILIES for policy in ("static", "ecmp", "spray", "adaptive")),
    *((family, policy) for family in DRAGONFLIES for policy in ("valiant", "ugal"))])
def test_routes_avoid_the_dead_and_otherwise_stay(family, policy):
    fabric, wiring = FAMILIES[family], Wiring(FAMILIES[family])
    job = ["recursive-doubling", "1MB", FLOW, "job.placement=random", f"routing.policy={policy}"]
    before = routes(logged_result(fabric, *job)[1])
    used = sorted({link for path in before.values() for link in path
                   if wiring.tier.get(link, "endpoint") != "endpoint"})
    for cable in (used[0], used[len(used) // 2], used[-1]):
        dead = wiring.both_ways([cable])
        row, flows, links = logged_result(fabric, *job, faults({"cable": cable}))
        for key, path in routes(flows).items():
            assert dead.isdisjoint(path)
            assert [list(path)[end] for end in (0, -1)] == [list(before[key])[end] for end in (0, -1)]
            if policy not in ("adaptive", "ugal") and dead.isdisjoint(before[key]):  # those two follow the load
                assert path == exactly(before[key]), (cable, key)
        assert_agrees(row, flows, links)


@pytest.mark.parametrize("family, switch", [("two tiers", "spine1"), ("three tiers", "core0"), ("leaf-spine", "g1s2"),
                                            ("three tiers", "spine4"), ("shared rails", "spine0")])
def test_a_dead_switch(family, switch):
    job = [FAMILIES[family], "recursive-doubling", "1MB", "job.placement=random", "simulation.engine=both"]
    dead = Wiring(FAMILIES[family]).both_ways([switch])
    before = routes(logged_result(*job)[1])
    assert not all(dead.isdisjoint(path) for path in before.values())
    for key, path in routes(logged_result(*job, faults({"switch": switch}))[1]).items():
        assert dead.isdisjoint(path) and (path == before[key]) == dead.isdisjoint(before[key])


def test_a_tree_detours_through_another_leaf():
    # leaf0 keeps only spine1, and leaf1 only spine0. The way is down to leaf2 and up again: five switches.
    row, flows, _ = logged_result(fat_tree(6, 4), "ring", "2MB", "job.placement.accelerators=[0, 2]",
                                  faults({"cable": "leaf0:3"}, {"cable": "leaf1:4"}))
    assert {flow["links"] for flow in flows if flow["src"] == 0} == {
        "node0.0:1 leaf0:4 spine1:3 leaf2:3 spine0:2 leaf1:1"}
    assert row["simulated_s"] == exactly(2 * 22.5 * US)
    assert gaps(row)["latency"] == exactly(2 * 0.6 * US)


def test_a_dragonfly_detours_round_a_dead_arc():
    fabric = dragonfly(3, 1, 1, 2)
    wiring = Wiring(fabric)
    (arc,) = [link for link, ends in wiring.ends.items() if ends == ("g0s0", "g1s0")]
    _, flows, _ = logged_result(fabric, "ring", "2MB", "job.ranks=2", faults({"cable": arc}))
    assert {tuple(wiring.ends[link][1] for link in path_of(flow)) for flow in flows} == {
        ("g0s0", "g2s0", "g1s0", "node1.0"), ("g1s0", "g2s0", "g0s0", "node0.0")}


def test_valiant_keeps_its_detours_when_the_direct_arc_dies():
    fabric = dragonfly(6, 1, 8, 5)
    (arc,) = [link for link, ends in Wiring(fabric).ends.items() if ends == ("g0s0", "g1s0")]
    job = [fabric, "recursive-doubling", "1MB", "job.ranks=16", "routing.policy=valiant"]
    before = routes(logged_result(*job)[1])
    assert all(arc not in path for path in before.values())
    assert routes(logged_result(*job, faults({"cable": arc}))[1]) == before


def test_a_stripe_moves_off_a_dead_port():
    # Both halves of each 1 MB transfer take port 1.
    row, flows, _ = logged_result(fat_tree(2, ports_per_accelerator=2), "ring", "2MB", faults({"cable": "node0.0:1"}))
    assert {flow["links"].split()[0] for flow in flows} == {"node0.1:1", "node1.1:1"}
    assert row["simulated_s"] == exactly(2 * 21.3 * US)


@pytest.mark.parametrize("engine", ["flow", "simgrid"])
@pytest.mark.parametrize("fault, is_cut", [
    ({"switch": "spine0"}, lambda a, b: a % 2 != b % 2),
    ({"cable": "node5.0:1"}, lambda a, b: 3 in (a, b)),
], ids=["switch", "cable"])
def test_a_job_cut_in_two_names_two_ranks(engine, fault, is_cut):
    done = invoke("run", TWO_LEAVES, faults(fault), f"simulation.engine={engine}", status=3)
    a, b = map(int, re.search(r"rank (\d+) and rank (\d+) cannot meet", done.stderr).groups())
    assert is_cut(a, b) and done.stdout == ""
    assert all(f"node{[0, 4, 1, 5, 2, 6, 3, 7][rank]}.0" in done.stderr for rank in (a, b))


def test_a_job_on_one_side_of_the_cut_runs():
    row = result(TWO_LEAVES, "ring", "4MB", faults({"switch": "spine0"}), "job.placement=packed", "job.ranks=4")
    assert row["simulated_s"] == exactly(6 * 20.4 * US)


@pytest.mark.parametrize("family, tier, tiers", [
    ("three tiers", None, {"leaf-spine", "spine-core"}), ("three tiers", "spine-core", {"spine-core"}),
    ("three tiers", "endpoint", {"endpoint"}), ("grid", "global", {"global"}), ("grid", None, {"local", "global"}),
])
def test_drawn_cables_are_of_their_tier(family, tier, tiers):
    wiring = Wiring(FAMILIES[family])
    (cables,) = hit(FAMILIES[family], faults({"cables": 12, "tier": tier}))
    assert len(wiring.both_ways(cables)) == 2 * 12 and {wiring.tier[cable] for cable in cables} == tiers


def test_a_dragonfly_plus_has_leaves_and_spines():
    both = faults({"switches": 8, "tier": "spine"}, {"switches": 8, "tier": "leaf"})
    spines, leaves = hit(FAMILIES["leaf-spine"], both)
    assert spines == [f"g{group}s{n}" for group in range(4) for n in (2, 3)]
    assert leaves == [f"g{group}s{n}" for group in range(4) for n in (0, 1)]


@pytest.mark.parametrize("tier, roles", [(None, {"spine", "core"}), ("leaf", {"leaf"}), ("spine-core", {"core"})])
def test_drawn_switches_are_of_their_tier(tier, roles):
    (switches,) = hit(fat_tree(16, 4), faults({"switches": 9 if tier is None else 3, "tier": tier}))
    assert {switch.rstrip("0123456789") for switch in switches} == roles


def test_draws_follow_the_fault_seed_alone_and_never_repeat():
    def drawn(seed):
        return hit(FAMILIES["two tiers"], faults({"cables": 8}, {"cables": 8, "capacity": 0.5}),
                   f"simulation.seed={seed}")

    first, second = drawn(3)
    assert len({*first, *second}) == 16
    assert drawn("{faults: 3, routing: 8, placement: 9}") == [first, second] != drawn(4)


def test_drawn_faults_act_as_the_same_faults_named():
    job = [FAMILIES["three tiers"], "rabenseifner", "1MB", "job.placement=random", FLOW]
    (cables,) = hit(job[0], faults({"cables": 4}))
    assert result(*job, faults({"cables": 4})) == result(*job, faults(*({"cable": name} for name in cables)))
    assert result(*job, faults({"cables": 4}))["simulated_s"] != result(*job)["simulated_s"]


@pytest.mark.parametrize("engine", ["flow", "simgrid"])
@pytest.mark.parametrize("pacing", ["rendezvous", "lockstep"])
def test_a_late_rank_delays_a_ring_by_as_much(engine, pacing):
    # 14 steps of 1 us and 2.5 ms.
    row = result(one_switch(8), "ring", "1GB", faults({"rank": 3, "delay": "5ms"}), f"simulation.engine={engine}",
                 f"simulation.pacing={pacing}")
    assert row["simulated_s"] == exactly(40.014 * MS)
    assert gaps(row) == exactly({"late": 5 * MS})


@pytest.mark.parametrize("algorithm", ["ring", "rabenseifner"])
def test_late_ranks_against_the_reference(algorithm):
    delays = {2: 7 * US, 9: 31 * US}
    row, flows, links = logged_result(fat_tree(12, 8, oversubscription=3), algorithm, "1MB", "job.placement=random",
                                      faults(*({"rank": rank, "delay": f"{delays[rank]}s"} for rank in delays)))
    assert_agrees(row, flows, links, earliest=lambda flow: max(delays.get(flow[end], 0) for end in ("src", "dst")))


@pytest.mark.parametrize("fault, message", [
    ({"switch": "spine9"}, "faults.0.switch: nothing here is called 'spine9'"),
    ({"cable": "node3:1"}, "a server's cable is named as node0.0:1"),
    ({"cable": "leaf0:9"}, "faults.0.cable: leaf0 has no cable in port 9"),
    ({"cable": "leaf0:0"}, "ports count from 1"),
    ({"cable": "leaf0"}, "does not name a cable"),
    ({"cables": 9}, "cannot draw 9 from 8"),
    ({"cables": 1, "tier": "global"}, "cannot draw 1 from 0"),
    ({"cable": "leaf0:5", "capacity": 2}, "faults.0.capacity"),
    ({"cable": "leaf0:5", "switch": "leaf0"}, "exactly one of"),
    ({"capacity": 0.5}, "exactly one of"),
    ({"rank": 8, "delay": "1ms"}, "there is no rank 8"),
    ({"rank": 1}, "faults.0.delay: this key is required"),
])
def test_bad_faults(fault, message):
    assert message in invoke("run", TWO_LEAVES, faults(fault), status=2).stderr


def test_many_named_faults_cost_little_more_than_one():
    """A search of all the names for each fault would take 3,000 times as long as one search."""
    def seconds(count):
        faults = [{"cable": f"node{32767 - i}.0:1", "capacity": 0.5} for i in range(count)]
        experiment = {**fat_tree(32768), "job": {"ranks": 2, "algorithms": "ring", "sizes": 1}, "faults": faults}
        before = os.times().children_user
        invoke("run", experiment, FLOW)
        return os.times().children_user - before

    assert seconds(3000) < 15 * seconds(1) + 1
